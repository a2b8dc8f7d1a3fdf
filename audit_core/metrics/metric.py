"""What is declared, once, about each metric."""

from typing import Literal, NamedTuple

MECATI = "Mecati et al."
TEIXEIRA = "Teixeira et al."


class Metric(NamedTuple):
    name: str
    label: str
    definition: str
    """What it is and how to read it, for someone who knows auditing but not statistics."""
    unit: Literal["count", "rate", "ratio", "number", "probability", "seconds", "bytes"] = "number"
    better: Literal["higher", "lower", "one", "zero", ""] = ""
    """Which way is an improvement: `one` and `zero` mean closer to that value."""
    source: str = ""
