VERSION = "0.2.0"
RULES, REVISION = "rules", "2"
"""A fact of every audit of data. Raise it when a default changes a figure, a verdict or a finding's words."""
