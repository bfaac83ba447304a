"""The pipeline as Dagster assets, and the command line that materialises them.

Importing this package must stay cheap: `--help` and `sql` never load Dagster.
"""
