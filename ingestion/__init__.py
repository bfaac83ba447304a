"""Finding, downloading, reading and preparing a setting's data, and the expectations on it."""
