"""Tables whose log says which of their files are current. Read as a heap of files, they would count deleted rows."""

import re
from collections.abc import Iterable

_MARKERS = {
    "Delta Lake": r"_delta_log",
    "Iceberg": r"metadata/(?:[^/]*\.metadata\.json(?:\.gz)?|version-hint\.text|snap-[^/]*\.avro)",
    "Hudi": r"\.hoodie|\.hoodie_partition_metadata[.\w]*",
}


def table_format(names: Iterable[str]) -> str:
    """The table format that the entries of a folder show, or "". They are paths relative to it, of any depth."""
    paths = "/\n/".join(["", *names, ""])
    return next((name for name, marker in _MARKERS.items() if re.search(f"/(?:{marker})/", paths)), "")
