"""The names of mitigations, attacks and explanation methods. Views use them, so nothing heavy is imported."""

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
