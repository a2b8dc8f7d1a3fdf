"""What Word and Excel files share: text that XML can hold, their properties, and when one may be replaced."""

import zipfile
from pathlib import Path
from xml.etree import ElementTree

from ..errors import InputError
from ..files import file_errors
from ..text import printable
from .blocks import Document, Signature

WRITTEN_BY = "Written by audit-tui"
"""Stands among the file's properties."""
_LONGEST_PROPERTY = 255
_PROGRAM = "docProps/app.xml"
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF), "?")


def clean(text: str) -> str:
    """With its line breaks, but without the characters that would make the file unreadable."""
    return "\n".join(map(printable, text.replace("\r\n", "\n").split("\n"))).translate(_NOT_IN_XML)


def title_and_author(document: Document) -> tuple[str, str]:
    """For the file's properties. The author is the stated auditor, or nobody."""
    blocks = (block for chapter in document.chapters for block in chapter.blocks)
    author = next((block.name for block in blocks if isinstance(block, Signature)), "")
    return clean(f"{document.kind}: {document.title}")[:_LONGEST_PROPERTY], clean(author)[:_LONGEST_PROPERTY]


def check_unedited(target: Path) -> None:
    """Any such file may be someone's data or hold their edits, so only a report that nobody has saved is replaced."""
    with file_errors(target, "write"):
        if target.exists() and target.stat().st_size and not _is_as_written(target):
            raise InputError(
                f"{target} exists, and has been edited or is not an earlier report.", "Choose another name."
            )


def _is_as_written(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package:
            properties = ElementTree.fromstring(package.read("docProps/core.xml"))
            # A program that saves the file states its own version. Our Word files have none, and XlsxWriter's is 12.
            same_program = _PROGRAM not in package.namelist() or b"<AppVersion>12." in package.read(_PROGRAM)
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError):
        return False
    comment, created, saved = (properties.findtext("{*}" + name) for name in ("description", "created", "modified"))
    return comment == WRITTEN_BY and created == saved and same_program
