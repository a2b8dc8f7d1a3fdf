"""What is in a folder: its files, the table format that it belongs to, and the columns in its name."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from urllib.parse import unquote

from ...errors import InputError
from ...progress import stoppable
from ...text import fold_name
from ..table_formats import table_format


def is_hidden(name: str) -> bool:
    """As Spark and Hive see it, and the lock files of Office."""
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


def entries(folder: Path) -> list[Path]:
    """Every file at any depth, through links too. A hidden folder is one entry."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.", "Check its permissions.") from error

    found: list[Path] = []
    seen = {folder.resolve()}
    for parent, folders, files in stoppable(os.walk(folder, onerror=refuse, followlinks=True)):
        found += (Path(parent, name) for name in files)
        # Real folders first, so that a link to one is what is left out.
        for path in sorted((Path(parent, name) for name in folders), key=lambda path: (path.is_symlink(), path)):
            if is_hidden(path.name) or path.resolve() in seen:
                folders.remove(path.name)
                found.append(path)
            seen.add(path.resolve())
    return sorted(found)


def refuse_table_format(names: Iterable[str], subject: str) -> None:
    if found := table_format(names):
        raise InputError(
            f"{subject} a table in the {found} format, whose files may include deleted and outdated rows.",
            remedy="Export the table's current rows to a Parquet or CSV file in another folder, and audit that.",
        )


def refuse_files_of_a_table(files: Sequence[tuple[Path, str]]) -> None:
    """A partition, or files that the shell listed, have the table's log in a folder above them."""
    above = {folder: name for path, name in reversed(files) for folder in path.resolve().parents}
    for folder, name in above.items():
        # Asked for by name, as a folder above may be huge, or closed to listing.
        logs = [log for log in ("_delta_log", ".hoodie") if os.path.exists(folder / log)]  # noqa: PTH110
        if os.access(folder / "metadata", os.R_OK):
            logs += (f"metadata/{path.name}" for path in folder.glob("metadata/*"))
        refuse_table_format(logs, f"{name} is part of {folder},")


def partitions(names: Sequence[str], columns: Sequence[str]) -> dict[str, list[str]]:
    """Columns that live in folder names such as `year=2024`, with their value for each file."""
    splits = ([part.split("=", 1) for part in PurePath(name).parent.parts if "=" in part] for name in names)
    pairs = [{unquote(key): unquote(value) for key, value in each} for each in splits]
    own = set(map(fold_name, columns))
    keys = dict.fromkeys(key for each in pairs for key in each if fold_name(key) not in own)
    return {key: [each.get(key, "").replace("__HIVE_DEFAULT_PARTITION__", "") for each in pairs] for key in keys}
