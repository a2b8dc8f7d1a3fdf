"""Training or loading a model, and auditing its bias, explanations, robustness and cost."""
