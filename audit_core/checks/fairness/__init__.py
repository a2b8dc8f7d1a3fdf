"""Bias in the labels and fairness of the decisions, which are tested as one family."""
