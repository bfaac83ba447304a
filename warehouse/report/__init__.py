"""The report: findings, figures and tables from the published views, as one page or as files."""
