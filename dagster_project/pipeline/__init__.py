"""The steps, their one runner, publishing and sweeps. Nothing here imports Dagster."""
