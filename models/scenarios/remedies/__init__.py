"""Policies to put in the place of today's, each with the threshold that keeps today's volume."""
