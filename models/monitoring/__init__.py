"""Watches a policy in force: how each period differs from the baseline, and whether that is gaming."""
