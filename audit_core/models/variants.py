"""The names of mitigations, attacks and explanation methods. Views use them, so nothing heavy is imported."""

from collections.abc import Container

from ..stats.parity import ODDS, PARITY
from ..text import counted

UNMITIGATED, REFITTED, THRESHOLDS, REWEIGHING = "unmitigated", "refitted", "threshold_optimizer", "reweighing"
MITIGATIONS = {
    "demographic_parity": "Demographic parity",
    "equalized_odds": "Equalized odds",
    "tpr_parity": "TPR parity",
    "fpr_parity": "FPR parity",
    THRESHOLDS: "Threshold optimizer",
    REWEIGHING: "Reweighing",
}
VARIANTS = {UNMITIGATED: "Unmitigated", REFITTED: "Refitted", **MITIGATIONS}
"""`refitted` is a loaded model's control: it has the mitigations' rows, and no mitigation."""

TPR_GAP, FPR_GAP = "tpr_parity_difference", "fpr_parity_difference"
GAPS = {PARITY: "selection", ODDS: "odds", TPR_GAP: "TPR", FPR_GAP: "FPR"}
AIMS = {
    "demographic_parity": PARITY,
    "equalized_odds": ODDS,
    "tpr_parity": TPR_GAP,
    "fpr_parity": FPR_GAP,
    "true_positive_rate_parity": TPR_GAP,
    "false_positive_rate_parity": FPR_GAP,
    REWEIGHING: PARITY,
}
"""The gap that each variant, or each constraint of the threshold optimizer, sets out to close."""
BOUND = 0.01
"""How far a reduction lets a group's rate lie from everyone's, on the training rows."""


ALTERNATIVE = "alternative"
"""The confirmed candidate of a search. `alternative-7` is the one with that number."""
CONFIRMED = "confirmed"


def candidate_in(variant: str) -> str:
    """Which candidate of a search a variant names, if any."""
    name, dash, number = variant.partition("-")
    if name != ALTERNATIVE or (dash and not number.isdecimal()):
        return ""
    return number or CONFIRMED


def control_among(variants: Container[str]) -> str:
    """What the mitigations are compared with. A model that was trained here had their rows already."""
    return REFITTED if REFITTED in variants else UNMITIGATED


def aim_of(variant: str, threshold_constraint: str) -> str:
    return AIMS[threshold_constraint if variant == THRESHOLDS else variant]


TRAINING_FILE = "the training file"
"""What its hash is about, in the provenance."""
ATTACKS = {"search": "Search per row", "generator": "Generator", "noise": "Random noise"}
METHODS = {"shapley": "Shapley values", "surrogate": "Local surrogate", "counterfactual": "Counterfactual"}


FLIPPED_FROM = {"from favourable": "decided favourably", "from unfavourable": "decided unfavourably"}
"""The items of the flip rates by first decision, each with its row's name."""


def attack_within(attack: str, features: int) -> str:
    """The item of an attack's flip rate under a smaller budget."""
    return f"{attack}: {counted(features, 'feature')}"
