"""What only the auditor can say. It is kept among an audit's facts, so a report needs the history alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..errors import InputError, suggest
from ..result import Audit, Fact

STATEMENT = "statement"
LONGEST = 5_000
NOT_STATED = "Not stated"


class Statement(NamedTuple):
    label: str
    help: str
    templates: tuple[str, ...] = ("audit", "summary", "ai-act", "ll144")


STATEMENTS = {
    "auditor": Statement("Auditor", "Who carried out the audit."),
    "organisation": Statement("Organisation", "Who provides or uses the system."),
    "system": Statement("System", "The name and version of the system, for the title."),
    "purpose": Statement("Purpose", "What the system decides, and about whom."),
    "period": Statement("Period", "The dates that the audit covers. By default, those of its periods, if it has any."),
    "data_source": Statement(
        "Data source", "Where the audited data came from, and what it covers.", ("audit", "ai-act", "ll144")
    ),
    "rows_reason": Statement(
        "Reason for rows left out",
        "Why those rows lack a value, and why the audit holds without them.",
        ("audit", "ai-act"),
    ),
    "test_data_reason": Statement(
        "Reason for test data", "If the data is test data: why records of real use were not enough.", ("ll144",)
    ),
    "independence": Statement(
        "Statement of independence", "That the auditor has no part or financial interest in the tool.", ("ll144",)
    ),
    "first_use": Statement("Date of first use", "When the system was first used.", ("ll144",)),
    "exclusion_reason": Statement(
        "Reason for exclusions", "Why categories under 2% are left out of the ratios.", ("ll144",)
    ),
    "metric_reasons": Statement("Reasons for the metrics", "Why these metrics suit this system.", ("audit", "ai-act")),
    "threshold_reasons": Statement(
        "Reasons for the thresholds", "Why these bands and thresholds were chosen.", ("audit", "ai-act")
    ),
    "conclusion": Statement(
        "Auditor's conclusion", "Your own conclusion, for the first page.", ("audit", "summary", "ai-act")
    ),
}


def statements(audit: Audit) -> dict[str, str]:
    return audit.facts_named(STATEMENT)


def stated(audit: Audit, *names: str, blank: str = "") -> list[tuple[str, str]]:
    """Labelled statements. Those not made are left out, unless there is a word for the blank."""
    made = statements(audit)
    return [(STATEMENTS[name].label, made.get(name, blank)) for name in names if blank or name in made]


def with_statements(audit: Audit, given: Mapping[str, object]) -> Audit:
    """The audit with these statements made. An empty one is withdrawn, and None changes nothing."""
    facts = {fact.key: fact for fact in audit.provenance}
    for name, value in given.items():
        if name not in STATEMENTS:
            raise InputError(f"There is no statement named '{name}'.", remedy=suggest(name, STATEMENTS))
        if value is None:
            continue
        text = str(value).strip().encode("utf-8", "replace").decode("utf-8")
        if len(text) > LONGEST:
            raise InputError(
                f"'{STATEMENTS[name].label}' is past the limit of {LONGEST:,} characters.",
                remedy="Summarise it, and refer to the longer document by name.",
            )
        stated = Fact(STATEMENT, text, name)
        facts[stated.key] = stated
    return replace(audit, provenance=tuple(fact for fact in facts.values() if fact.text or fact.name != STATEMENT))
