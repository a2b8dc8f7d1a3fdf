"""Which measurements go in which view. Each module here has `views(audit)`, empty if it has nothing to show."""

from importlib import import_module

from ...result import Audit
from ..types import Section

TITLES = {
    "overview": "Overview",
    "balance": "Balance",
    "labels": "Labels",
    "fairness": "Fairness",
    "scores": "Scores",
    "strata": "Like with like",
    "periods": "Periods",
    "ll144": "Local Law 144",
    "proxies": "Proxies",
    "slices": "Slices",
    "models": "Models",
    "mitigation": "Mitigation",
    "explanations": "Explanations",
    "robustness": "Robustness",
    "tradeoffs": "Trade-offs",
    "study": "Imbalance study",
    "sources": "News sources",
    "checklists": "Checklists",
    "ledger": "Rows",
}


def section(audit: Audit, name: str) -> Section:
    return Section(name, TITLES[name], tuple(import_module(f".{name}", __name__).views(audit)))


def sections(audit: Audit) -> list[Section]:
    """Every section that has something to show, in reading order."""
    return [found for name in TITLES if (found := section(audit, name)).views]
