"""Views of an audit, and the documents made from them."""
