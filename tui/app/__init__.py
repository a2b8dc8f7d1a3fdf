"""The running app: what happens between the steps, and its terminal."""
