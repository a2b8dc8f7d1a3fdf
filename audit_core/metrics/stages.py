"""Metrics of a process with stages. A figure's variant names its stage, and is empty for all stages together."""

from .metric import STRATA, Metric, Reveals, Role

_OF_A_GAP = Role.TELLING | Role.OWN_COMPARATOR | Role.UNLABELLED

# fmt: off
METRICS = (
    Metric("withdrawal_rate", "withdrawal rate", "Of those who reached the stage, the share who left there of their "
           "own accord. They are in none of its other figures.", "rate", reveals=Reveals.GROUP,
           role=Role.UNLABELLED),
    Metric("stage_z", "standard deviations", "The gap at a stage in standard errors, against the comparator that "
           "tells most. The item names a stratum.", reveals=Reveals.CONTRAST, role=_OF_A_GAP, layer=STRATA),
    Metric("stage_p_value", "p-value", "The chance of so wide a gap at a stage, either way, if the true rates were "
           "equal. It is not adjusted for the audit's other tests; verdicts are.", "probability",
           reveals=Reveals.CONTRAST, role=_OF_A_GAP, layer=STRATA),
    Metric("stage_shortfall", "shortfall", "How many more of the group would have passed the stage at that "
           "comparator's rate.", "count", reveals=Reveals.CONTRAST, role=_OF_A_GAP, layer=STRATA),
    Metric("gap_share", "part of the gap", "The logarithm of the stage's ratio over the sum for all stages. It is "
           "above 1 where other stages favour the group.", "rate", reveals=Reveals.CONTRAST, role=_OF_A_GAP,
           layer=STRATA),
)
# fmt: on
