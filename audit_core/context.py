"""What every check is given."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .data.counts import Counts
from .data.table import Table
from .progress import Progress, quiet
from .settings import Settings

if TYPE_CHECKING:
    from .data.sample import Sample


@dataclass(frozen=True)
class Context:
    settings: Settings
    table: Table
    counts: Counts
    progress: Progress = quiet
    trust_model: bool = False
    """Granted for one run by the person present, so it is not a setting."""

    def sample(self, limit: int) -> "Sample":
        from .data.sample import sample

        return sample(self.table, self.settings, limit)
