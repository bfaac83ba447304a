"""What becomes of people: their expected labels after a move, and those of the declined."""
