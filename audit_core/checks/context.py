"""What every check is given."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..counting.counts import Counts
from ..progress import Progress, quiet
from ..readers.table import SourceTable
from ..settings import Settings

if TYPE_CHECKING:
    from ..counting.sample import Sample


@dataclass(frozen=True)
class Context:
    settings: Settings
    table: SourceTable
    counts: Counts
    progress: Progress = quiet
    trust_model: bool = False
    """Granted for one run by the person present, so it is not a setting."""

    def sample(self, limit: int) -> "Sample":
        from ..counting.sample import sample

        return sample(self.table, self.settings, limit)
