from collections.abc import Iterator

from ...metrics.counts import OUTSIDE, WITHDREW
from ...registry import describe
from ...result import Audit
from ...settings.labels import without_options
from ..types import Note, Row, Table, View
from .grid import cell


def _reason(item: str) -> str:
    return item and f"  {item if item.startswith((OUTSIDE, WITHDREW)) else f'with {item}'}"


def views(audit: Audit) -> Iterator[View]:
    figures = [f for f in audit.select("data") if f.metric != "people" or audit.settings.count or audit.fact("person")]
    if not figures:
        return
    rows = tuple(Row((_reason(f.item) or describe(f.metric).label, cell(f)), (f,)) for f in figures)
    yield Table("What became of every row", ("rows", "number"), rows)
    yield from (Note(finding.message, finding) for finding in audit.findings if finding.dimension == "data")
    bands = (f"{name} is cut at {text.replace(',', ', ')}." for name, text in audit.facts_named("cuts").items())
    if reading := " ".join(filter(None, (audit.facts.get("reading"), audit.facts.get("rule"), *bands))):
        yield Note(without_options(reading))
    if digest := audit.facts.get("sha256"):
        yield Note(f"SHA-256 of the data: {digest}")
    elif provenance := audit.facts.get("provenance"):
        yield Note(provenance)
