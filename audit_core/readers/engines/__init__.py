"""Databases and Spark, where the rows stay."""
