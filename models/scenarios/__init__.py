"""What responses do to the whole population: their impact, the weak spots, and remedies."""
