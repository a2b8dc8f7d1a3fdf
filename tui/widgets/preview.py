"""A page of a table's rows under each column's profile. Only one block of rows is held at a time.

Textual's DataTable lays out every column, in sight or not: a second for each page of a table with 500.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget

from .text import plain

if TYPE_CHECKING:
    from audit_core.counting.column_values import ColumnValues

BLOCK = 300
WIDEST = 22
HEAD_LINES = 4
Rows = Sequence[Sequence[str | None]]


class Preview(Widget, can_focus=True):
    DEFAULT_CSS = "Preview { height: 1fr; padding: 0 1 0 2; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "sideways(1)", "scroll", key_display="←↑↓→"),
        Binding("left,h", "sideways(-1)", show=False),
        Binding("down,j", "rows(1)", show=False),
        Binding("up,k", "rows(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("home", "page(-1000000000)", show=False),
    ]

    def __init__(self, in_background: Callable[[Callable[[], Rows], Callable[[Rows], None]], None]) -> None:
        super().__init__()
        self.in_background = in_background
        self.column_values: ColumnValues | None = None
        self.top = self.first_column = self._start = 0
        self._block: Rows = ()
        self._total: int | None = None

    @property
    def page_height(self) -> int:
        return max(1, min(BLOCK // 3, self.size.height - HEAD_LINES - 1))

    def show(self, column_values: "ColumnValues") -> None:
        if column_values is not self.column_values:
            self.column_values, self._block, self._total = column_values, (), None
            self.top = self.first_column = self._start = 0
            self._fetch()
        self.refresh()

    def _fetch(self) -> None:
        column_values, start = self.column_values, max(0, self.top - BLOCK // 3)

        def done(rows: Rows) -> None:
            if column_values is self.column_values:
                self._start, self._block = start, rows
                self._total = start + len(rows) if len(rows) < BLOCK else self._total
                self.action_rows(0)

        if column_values:
            self.in_background(lambda: column_values.table.preview(start, BLOCK), done)

    def action_rows(self, step: int) -> None:
        last = self._start + 2 * BLOCK // 3 + 1 if self._total is None else self._total - self.page_height
        self.top = max(0, min(self.top + step, last))
        if self.top < self._start or (
            self.top > self._start + 2 * BLOCK // 3 and self._start + len(self._block) != self._total
        ):
            self._fetch()
        self.refresh()

    def action_page(self, pages: int) -> None:
        self.action_rows(pages * self.page_height)

    def action_sideways(self, step: int) -> None:
        count = len(self.column_values.table.columns) if self.column_values else 0
        self.first_column = max(0, min(self.first_column + step, count - 1))
        self.refresh()

    def _column(self, position: int, rows: Rows) -> list[Text]:
        assert self.column_values
        head, numeric = ["", "", ""], False
        if self.column_values.profile:
            found = self.column_values.profile[position]
            more, numeric = "" if found.complete else "+", found.kind == "number"
            head = [found.kind, f"{found.distinct:,}{more}", f"{found.blanks:,}{more}"]
        cells = [plain(self.column_values.table.columns[position], "bold"), *(plain(text, "cyan") for text in head)]
        cells += [plain((row[position] or "")[: 4 * WIDEST]) for row in rows]
        width = min(WIDEST, max(cell.cell_len for cell in cells))
        for cell in cells:
            cell.truncate(width, overflow="ellipsis")
            cell.align("right" if numeric else "left", width)
        return cells

    def render(self) -> Text:
        if not self.column_values:
            return Text()
        offset = self.top - self._start
        rows = self._block[offset : offset + self.page_height] if offset >= 0 else ()
        names = ["", "kind", "values", "blanks", *(f"{self.top + n + 1:,}" for n in range(len(rows)))]
        lines = [Text.assemble((name.rjust(max(map(len, names))), "dim")) for name in names]
        end, count = self.first_column, len(self.column_values.table.columns)
        while end < count:
            cells = self._column(end, rows)
            if end > self.first_column and lines[0].cell_len + 2 + cells[0].cell_len > self.size.width:
                break
            for line, cell in zip(lines, cells, strict=True):
                line.append("  ").append_text(cell)
            end += 1
        where = f"Columns {self.first_column + 1} to {end} of {count:,}."
        if self.column_values.profile:
            first = self.column_values.profile[0]
            where += f" {first.rows:,} rows." if first.complete else f" + means: in the first {first.rows:,} rows."
        return Text("\n").join([*lines, Text(where, "dim")])
