"""The study file: its keys, and how it is read and combined with the built-in settings and flags."""
