"""Views of an audit, and the documents made from them."""

SMALLEST = 5
"""By default, a report withholds the outcomes of groups smaller than this."""
