"""Checks: each turns counts or rows into measurements and findings."""
