"""Responders that need no advisor: the theories, and the paper's published means."""
