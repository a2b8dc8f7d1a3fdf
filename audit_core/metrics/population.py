"""Metrics that set the groups against a population."""

from .metric import Metric, Reveals, Role

REPRESENTATION, POPULATION_SHARE, COMPARED_SHARE = NAMES = "representation_ratio", "population_share", "compared_share"
POPULATION = "population"
"""The name of the fact on how its file was read, and what the fact with the file's hash is about."""

# fmt: off
METRICS = (
    Metric(REPRESENTATION, "representation ratio", "The group's compared share over its share of the population. 1 is "
           "its due, and 0 is absent. Flagged under 0.8 when the gap is significant. The population is taken as "
           "exact.", "ratio", "one", reveals=Reveals.NOBODY),
    Metric(COMPARED_SHARE, "compared share", "The group's part of the people whose group is known and is in the "
           "population.", "rate", reveals=Reveals.NOBODY, role=Role.TALLIED),
    Metric(POPULATION_SHARE, "population share", "The group's part of the population's people of known group.", "rate",
           reveals=Reveals.NOBODY),
)
# fmt: on
