"""Saved audits: the history file, its formats, and what a new audit takes over."""

from .saves import SavedAudit
from .store import DamagedHistory, History
