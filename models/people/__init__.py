"""People as named columns, the levers that they pull, and the one function that applies their moves."""
