"""Saved audits: the history file, comparison and verification."""

from .carry_over import following
from .saves import SavedAudit
from .store import DamagedHistory, History

__all__ = ["DamagedHistory", "History", "SavedAudit", "following"]
