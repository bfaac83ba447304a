"""What Dagster is told: assets, checks, the resource, jobs, the schedule and the sensor."""
