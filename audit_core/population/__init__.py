"""A population, such as a labour market: its file, and which of the data's groups its rows mean."""
