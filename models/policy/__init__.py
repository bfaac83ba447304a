"""Policies: the scorers that decide, the truth that they are judged by, and fitting both."""
