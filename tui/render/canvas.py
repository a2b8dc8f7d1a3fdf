"""A small canvas of Braille dots, two across and four down in each cell, with text on top."""

from itertools import pairwise

from rich.text import Text

from audit_core.views.geometry import Point

from .pen import Pen, size
from .strips import BLANK, Piece

_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
GUIDE = "dim"


class Canvas:
    """Points are given in dots. Whatever is drawn later covers what was there in another style."""

    def __init__(self, columns: int, rows: int, pen: Pen) -> None:
        self.pen = pen
        self.columns = columns
        self.cells: list[list[Piece]] = [[BLANK] * columns for _ in range(rows)]
        self.dots: dict[tuple[int, int], tuple[int, str]] = {}

    @staticmethod
    def cell(point: Point) -> tuple[int, int]:
        return round(point[0]) // 2, round(point[1]) // 4

    def dot(self, point: Point, style: str, plain: str = ".") -> None:
        """One dot, or in ASCII the character `plain`."""
        column, row = self.cell(point)
        bits, before = self.dots.get((column, row), (0, style))
        bits = (0 if before == GUIDE != style else bits) | _BITS[round(point[0]) % 2][round(point[1]) % 4]
        self.dots[column, row] = bits, style
        self.cells[row][column] = (plain if self.pen.ascii else chr(0x2800 + bits), style)

    def line(self, points: list[Point], style: str, every: int = 1) -> None:
        """Join the points; `every` above 1 makes the line dotted."""
        for (x1, y1), (x2, y2) in pairwise(points):
            across, down = x2 - x1, y2 - y1
            plain = "." if every > 1 else _slope(across, down)
            # In ASCII one character stands for a whole cell, so a step is a cell too.
            length = max(abs(across) / 2, abs(down) / 4) if self.pen.ascii else max(abs(across), abs(down))
            steps = max(1, round(length / every + 0.49))
            for step in range(steps + 1):
                self.dot((x1 + across * step / steps, y1 + down * step / steps), style, plain)

    def write(self, column: int, row: int, text: str, style: str = "") -> None:
        """Text that the caller has made to fit. It takes its first cell and empties the others."""
        if wide := size(text):
            self.cells[row][column : column + wide] = [(text, style)] + [("", style)] * (wide - 1)

    def rows(self) -> list[Text]:
        drawn = [Text.assemble(*row) for row in self.cells]
        for text in drawn:
            text.rstrip()
        return drawn


def _slope(across: float, down: float) -> str:
    if abs(down) < abs(across) * 0.6:
        return "-"
    if abs(across) < abs(down) * 0.3:
        return "|"
    return "\\" if across * down > 0 else "/"
