"""The wording and layout of reports."""
