"""What a report withholds, so that it gives away the outcomes of no small group."""
