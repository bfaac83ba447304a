"""The pipeline, and the Dagster definitions that show and drive it."""
