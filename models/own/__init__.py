"""Policies that users bring: a scorecard, a saved model or a function."""
