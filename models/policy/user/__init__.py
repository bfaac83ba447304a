"""A user's own policy: loading it, finding how it takes each column, and proving its scores."""
