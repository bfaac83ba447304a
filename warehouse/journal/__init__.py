"""The journal: a SQLite file of what cannot be rebuilt, which is replies, spending and past runs."""
