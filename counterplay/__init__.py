"""What users touch. Importing this package must stay cheap: `--help` and `sql` never load Dagster."""
