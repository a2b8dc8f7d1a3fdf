"""The data files that were opened last. Addresses are not kept."""

import json
import os
from contextlib import suppress
from pathlib import Path

from audit_core.errors import InputError
from audit_core.files import write_private
from audit_core.secrets import is_address

MOST = 5


def _store() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "audit-tui/recent.json"


def recent_files() -> list[str]:
    # The list is a convenience: a home folder that cannot be used must not stop an audit.
    with suppress(OSError, ValueError, TypeError, RuntimeError):
        return [name for name in json.loads(_store().read_text(encoding="utf-8")) if Path(name).exists()]
    return []


def remember(name: str) -> None:
    with suppress(OSError, InputError, RuntimeError):
        if not is_address(name) and Path(name).exists():
            _store().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(_store(), json.dumps(list(dict.fromkeys([name, *recent_files()]))[:MOST]))
