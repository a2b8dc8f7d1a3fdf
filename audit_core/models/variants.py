"""The names of mitigations, attacks and explanation methods. Views use them, so nothing heavy is imported."""

from ..text import counted

UNMITIGATED, THRESHOLDS, REWEIGHING = "unmitigated", "threshold_optimizer", "reweighing"
VARIANTS = {
    UNMITIGATED: "Unmitigated",
    "demographic_parity": "Demographic parity",
    "equalized_odds": "Equalized odds",
    "tpr_parity": "TPR parity",
    "fpr_parity": "FPR parity",
    THRESHOLDS: "Threshold optimizer",
    REWEIGHING: "Reweighing",
}
ATTACKS = {"search": "Search per row", "generator": "Generator", "noise": "Random noise"}
METHODS = {"shapley": "Shapley values", "surrogate": "Local surrogate", "counterfactual": "Counterfactual"}


FLIPPED_FROM = {"from favourable": "decided favourably", "from unfavourable": "decided unfavourably"}
"""The items of the flip rates by first decision, each with its row's name."""


def attack_within(attack: str, features: int) -> str:
    """The item of an attack's flip rate under a smaller budget."""
    return f"{attack}: {counted(features, 'feature')}"
