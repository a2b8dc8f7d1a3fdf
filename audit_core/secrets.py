"""Keeps passwords out of history, reports, messages and the screen."""

import re

HIDDEN = "***"
_IN_USER_PART = re.compile(r"(://[^:/@\s]*:).*(?=@)")
_IN_PARAMETER = re.compile(r"((?:password|passwd|pwd|token|secret|key)\w*(?:=|%3D))[^&;]*", re.IGNORECASE)


def hide_passwords(address: str) -> str:
    """A database or Spark address that is safe to show. A path is returned as it is."""
    if "://" not in address:
        return address
    return _IN_USER_PART.sub(rf"\g<1>{HIDDEN}", _IN_PARAMETER.sub(rf"\g<1>{HIDDEN}", address))
