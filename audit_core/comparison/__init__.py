"""Setting audits against each other, and against their data."""
