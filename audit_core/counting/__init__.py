"""From a table's text to groups, outcomes, tallies and samples."""
