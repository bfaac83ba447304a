"""Reads the wanted columns of a data file as text, leaving their meaning to `cells` and `preparing`."""
