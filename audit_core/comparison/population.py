"""Whether two audits set their groups against the same population."""

from ..metrics.population import NAMES, POPULATION_SHARE
from ..result import Measurement
from .recorded import Recorded
from .verify import close


def other_population(earlier: Recorded, later: Recorded, figure: Measurement) -> bool:
    """By the recorded shares of the figure's attribute, so another file with the same shares is the same population."""
    if figure.metric not in NAMES:
        return False
    old, new = (
        {
            audit.names.group(each): each.value
            for each in audit.tables.get(audit.names.table(figure), ())
            if each.metric == POPULATION_SHARE
        }
        for audit in (earlier, later)
    )
    same = old.keys() == new.keys() and all(close(old[group], new[group], rounded=True) for group in old)
    return bool(old and new) and not same
