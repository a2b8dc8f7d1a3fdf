"""What a report is made of, besides views. Like views, these hold plain text and know no medium."""

from dataclasses import dataclass

from ..result import Finding, Review
from ..views.types import View


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    title: str
    text: str


@dataclass(frozen=True)
class Details:
    """Names with their values."""

    title: str
    pairs: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Totals:
    """A few large numbers, each with the verdict or status that it counts and what that means."""

    counts: tuple[tuple[int, str, str], ...]


@dataclass(frozen=True)
class Findings:
    title: str
    findings: tuple[tuple[Finding, Review | None], ...]


@dataclass(frozen=True)
class Points:
    title: str
    sentences: tuple[str, ...]


@dataclass(frozen=True)
class Evidence:
    label: str
    text: str
    chapter: str = ""
    """The name of the chapter that holds it."""


@dataclass(frozen=True)
class Requirement:
    reference: str
    topic: str
    status: str
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Requirements:
    title: str
    items: tuple[Requirement, ...]


@dataclass(frozen=True)
class Signature:
    name: str


Block = View | Notice | Details | Totals | Findings | Points | Requirements | Signature


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    blocks: tuple[Block, ...]
    in_appendix: bool = False
    """The appendices follow the body, and the first starts a new page."""


@dataclass(frozen=True)
class Document:
    """The first chapter shares the first page with the title."""

    kind: str
    title: str
    byline: str
    chapters: tuple[Chapter, ...]
    notices: tuple[str, ...] = ()
    """What the auditor should know before it is written."""
