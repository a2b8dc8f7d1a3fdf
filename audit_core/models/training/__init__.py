"""Training the five kinds of model."""
