"""The running app: its session, its background work and its terminal."""
