"""Responders that need no model call: the theory's best responses, and the paper's published means."""
