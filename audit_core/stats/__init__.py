"""Rates, intervals and tests. Nothing here knows of audits."""
