"""Small changes to a row that flip a model's decision."""
