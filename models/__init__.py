"""The science: the study file, policies, theory and advisors.

Nothing here knows Dagster or DuckDB. Functions take and return frames whose columns are those of
the warehouse's tables, for one setting at a time.
"""
