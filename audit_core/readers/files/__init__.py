"""Files and DataFrames, read by DuckDB in this process."""
