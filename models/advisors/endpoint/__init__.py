"""Advisors behind an OpenAI-compatible HTTP endpoint."""
