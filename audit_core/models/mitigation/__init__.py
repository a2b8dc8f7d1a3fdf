"""Refitting a model to be fairer, and what that costs."""
