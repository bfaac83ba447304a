"""Repeats a study over seeds, conversions and data. Workers compute cells, and one writer loads them."""
