"""Reading a user's own model, and fitting it to the data."""
