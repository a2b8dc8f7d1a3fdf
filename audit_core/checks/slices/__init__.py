"""Hidden slices: people who are treated worse, found by searching."""
