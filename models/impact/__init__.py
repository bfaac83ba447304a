"""What responses do to the whole population: outcomes after a move, and the inputs that let people in."""
