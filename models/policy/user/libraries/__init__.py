"""One module for each library of models. Each gives a `Predictor`, which is all that the rest knows of it."""
