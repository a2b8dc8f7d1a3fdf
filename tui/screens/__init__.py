"""One module per step or dialog of the app. They draw and take keys; the logic is elsewhere."""
