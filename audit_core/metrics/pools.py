"""Metrics of a group and its comparator over all pools. Without strata, everyone is one pool."""

from .metric import STRATA, Metric, Reveals, Role

MANY_POOLS = "many_pools"
"""The fact that an audit records only those of its pools that matter."""
POOLED_TESTS = ("pooled_z", "parity_shortfall", "homogeneity_p", "homogeneity_chi_square", "homogeneity_pools")
_OF_A_GAP = Role.TELLING | Role.OWN_COMPARATOR | Role.UNLABELLED
_COUNT = Role.HEADCOUNT | Role.UNLABELLED

# fmt: off
METRICS = (
    Metric("pooled_z", "standard deviations, pooled", "The group's favourable outcomes less those expected in each "
           "pool, summed, in standard deviations. Below 0 it has fewer than expected. Only the group and its "
           "comparator are counted. It allows for repeated people and weights, and not for the audit's other tests.",
           source="Mantel and Haenszel", reveals=Reveals.LEVELS, role=_OF_A_GAP, layer=STRATA),
    Metric("parity_shortfall", "shortfall to parity", "How many more of the group would have had the favourable "
           "outcome if each pool's were shared evenly with its comparator. It is smaller than the shortfall, which "
           "lifts the group to the comparator's rate and takes from nobody.", "count", reveals=Reveals.LEVELS,
           role=_OF_A_GAP, layer=STRATA),
    Metric("homogeneity_p", "p-value that pools agree", "The chance of pools differing so much if all had the same "
           "odds ratio. Where it is small, no pooled figure stands for them. It is undefined where the pools are too "
           "small for the test.", "probability", source="Breslow and Day; Tarone", reveals=Reveals.LEVELS,
           role=_OF_A_GAP, layer=STRATA),
    Metric("homogeneity_chi_square", "chi-square that pools agree", "The statistic behind that p-value.",
           source="Breslow and Day; Tarone", reveals=Reveals.LEVELS, role=_OF_A_GAP, layer=STRATA),
    Metric("homogeneity_pools", "pools tested for agreement", "The pools that are large enough for that test. It has "
           "one degree of freedom fewer.", "count", reveals=Reveals.LEVELS, role=_OF_A_GAP, layer=STRATA),
    Metric("pools", "pools", "Where pools are too many to list, those in which anyone has an outcome.", "count",
           reveals=Reveals.NOBODY, role=_COUNT),
    Metric("pools_unmatched", "pools with nobody to compare", "Those that have only one group of the attribute. They "
           "are in no like-with-like figure.", "count", reveals=Reveals.NOBODY, role=_COUNT),
    Metric("pools_not_shown", "pools not shown", "Those that are not recorded one by one.", "count",
           reveals=Reveals.NOBODY, role=_COUNT),
)
# fmt: on
