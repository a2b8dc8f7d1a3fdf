"""Metrics of proxies, slices and consistency."""

from .metric import TEIXEIRA, Metric, Reveals, Role

STRONG_ASSOCIATION = 0.3
TELLING_AUC = 0.65
"""What one yes-or-no feature with an association of 0.3 gives for two equal groups."""

# fmt: off
PROXIES = (
    Metric("association", "association", "How closely the feature in the item goes with the protected attribute, "
           "from 0, not at all, to 1, completely. It is Cramér's V less what chance would give, so a column of "
           f"identifiers scores 0. A warning when surely {STRONG_ASSOCIATION} or more.", "number", "lower", "Bergsma"),
    Metric("proxy_auc", "proxy AUC", "How well all features together tell a group's members from others, for people "
           "whom the guessing model has not seen: 0.5 is a coin toss and 1 is certainty. For an attribute, the mean "
           f"over its groups. A warning when any group's is surely {TELLING_AUC} or more. A stronger model might do "
           "better.", "number", "lower"),
)

SLICES = (
    Metric("slice_ratio", "slice ratio", "How often the harm in the item befalls the slice, over how often it "
           "befalls the people it is compared with. 1 is parity. It is measured on people whom the search never saw, "
           "and only confirmed slices are given.", "ratio", "lower"),
    Metric("slice_rate", "rate in the slice", "The share of the slice that the harm in the item befalls.", "rate",
           "lower"),
    Metric("comparison_rate", "rate outside the slice", "The same share for those that the slice is compared with: "
           "people of other groups who meet its other conditions or, if it names no protected group, everyone else.",
           "rate"),
    Metric("slice_p_value", "adjusted p-value", "The chance of so wide a gap among the confirming people if there "
           "were none, after Holm's correction for all slices that were put to the test.", "probability"),
    Metric("slices_tested", "slices tested", "The slices that the search put forward for confirmation.", "count"),
    Metric("slices_confirmed", "slices confirmed", "The slices whose gap showed again among people whom the search "
           "never saw. None does not prove that there are none.", "count"),
)

CONSISTENCY = (
    Metric("consistency", "consistency", "Whether similar people have the same label: 1 minus the mean gap between a "
           "person's label and the mean label of the 5 nearest people, that person among them. 1 is full agreement; "
           "read it beside the consistency by chance. Columns are standardised, except in the variant 'unscaled', "
           "which is AIF360's figure and is decided by the columns with the largest numbers.", "number", "higher",
           TEIXEIRA, reveals=Reveals.NOBODY, role=Role.SAMPLED),
    Metric("consistency_by_chance", "consistency by chance", "The consistency to expect if the same labels were "
           "dealt out at random: 0.6 for evenly split labels, and nearer 1 the rarer one of them is.",
           reveals=Reveals.NOBODY),
)
# fmt: on
