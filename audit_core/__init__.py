"""Audit automated decision systems."""
