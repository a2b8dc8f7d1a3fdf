"""A system's numeric output by group."""
