"""The science: the study file, people and their moves, policies, responders, advisors and scenarios.

Nothing here knows Dagster or DuckDB. Functions take typed things, for one setting at a time.
"""
