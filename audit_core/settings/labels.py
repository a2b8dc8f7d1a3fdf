"""A message for someone who types no options.

Errors are written once, for the commands and the app. One names a setting by its option, as a noun: `Check --label.`
Anything to be typed stands in backticks, in brackets that the sentence can do without.
"""

import re

from . import Settings
from .option import declared

LABELS = {name: setting.label for setting in declared(Settings) for name in setting.names}
"""What the app calls each setting, by its option's names."""

_TO_TYPE = re.compile(r" \(`(?:--|audit-tui |COL).*?`\)")
# After a quote or a letter it is part of a user's own text.
_OPTION = re.compile(r"(?<![^\s(])--([a-z][a-z\d]*(?:-[a-z\d]+)*)")


def without_options(message: str) -> str:
    """With the label of its row in place of each option, and nothing to type."""
    return _OPTION.sub(lambda it: f"'{LABELS[it[1]]}'" if it[1] in LABELS else it[0], _TO_TYPE.sub("", message))
