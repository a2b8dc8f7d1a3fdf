"""Results as tables, charts and notes, in no particular medium."""
