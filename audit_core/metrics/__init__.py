"""What each figure means. The registry says which check has which."""
