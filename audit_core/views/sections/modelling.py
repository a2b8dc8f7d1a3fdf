"""What the sections about models share."""

from collections.abc import Iterator

from ...result import Audit, Measurement
from ...result.formatting import show_interval
from ..types import Note
from .grid import cell


def models_in(audit: Audit, dimension: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (audit.model_of(each) for each in audit.select(dimension) if each.model))))


def figures(audit: Audit, dimension: str, model: str, **fields: str) -> dict[str, Measurement]:
    """A model's figures by metric. Variant, attribute, group and item are empty unless given."""
    wanted = dict.fromkeys(("variant", "attribute", "group", "item"), "") | fields
    return {figure.metric: figure for figure in audit.select(dimension, model=model, **wanted)}


def notes(audit: Audit, dimension: str, *codes: str, **fields: str) -> Iterator[Note]:
    """The findings of a dimension with these fields, and with one of these codes if any are given."""
    for finding in audit.findings:
        matches = all(getattr(finding, name) == value for name, value in fields.items())
        if finding.dimension == dimension and matches and (not codes or finding.code in codes):
            yield Note(finding.message, finding)


def value(figure: Measurement | None) -> str:
    return cell(figure) or "-"


def with_interval(figure: Measurement | None) -> str:
    interval = show_interval(figure) if figure else ""
    return f"{value(figure)} ({interval})" if interval else value(figure)
