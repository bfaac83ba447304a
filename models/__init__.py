"""The science: the study file, policies, responders and advisors.

Nothing here knows Dagster or DuckDB. Functions take a population, a scorer, the truth and the moves, for one
setting at a time.
"""
