"""From a source of rows to counts and samples."""
