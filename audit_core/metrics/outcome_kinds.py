"""Labels and decisions are compared in the same way, under different names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OutcomeKind:
    dimension: str
    rate: str
    ratio: str
    noun: str


LABELS = OutcomeKind("bias", "base_rate", "disparate_impact", "label")
DECISIONS = OutcomeKind("fairness", "selection_rate", "impact_ratio", "decision")
