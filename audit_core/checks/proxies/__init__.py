"""Features that give a protected attribute away."""
