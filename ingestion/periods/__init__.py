"""Reads the rows of a monitored setting by their dates, one period at a time."""
