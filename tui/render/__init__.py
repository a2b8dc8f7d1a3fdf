"""Views as lines of Rich text that fit a width. The app and the commands both draw through here."""

from audit_core.views.geometry import has_shape
from audit_core.views.tables import as_table
from audit_core.views.types import Boxes, HeatMap, Note, ProblemList, Radar, Scoreboard, Table, View

from .charts import box_lines, chart_lines, heat_lines
from .pen import Line, Pen, verdict_text
from .problems import problem_lines
from .prose import note_lines, paragraph
from .radar import radar_lines
from .scoreboard import scoreboard_lines
from .table import table_lines

__all__ = ["Line", "lines", "verdict_text"]

NARROWEST = 30


def lines(view: View, width: int, ascii: bool = False) -> list[Line]:
    """One view, with its title and note. A row or finding is selectable on its first line only."""
    pen = Pen(max(width, NARROWEST), ascii)
    if isinstance(view, Note):
        return note_lines(view, pen)
    if isinstance(view, Table):
        body = table_lines(view, pen)
    elif isinstance(view, Scoreboard):
        body = scoreboard_lines(view, pen)
    elif isinstance(view, ProblemList):
        body = problem_lines(view, pen)
    elif isinstance(view, Radar):
        body = radar_lines(view, pen) if has_shape(view) else table_lines(as_table(view), pen)
    elif isinstance(view, HeatMap):
        body = heat_lines(view, pen)
    elif isinstance(view, Boxes):
        body = box_lines(view, pen)
    else:
        body = chart_lines(view, pen)
    return [*paragraph(view.title, pen, "bold"), *body, *paragraph(view.note, pen, "dim")]
