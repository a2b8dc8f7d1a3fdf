"""A document's chapters and blocks, laid out as the HTML report lays them out."""

from itertools import zip_longest

from ...progress import stoppable
from ...result import WARNING
from ...views import geometry
from ...views.tables import as_table, cells_of
from ...views.types import Boxes, HeatMap, Lines, Note, ProblemList, Radar, Scoreboard, Table
from .. import palette, svg
from ..blocks import (
    Block,
    Chapter,
    Details,
    Document,
    Evidence,
    Findings,
    Notice,
    Points,
    Requirements,
    Signature,
    Totals,
)
from ..office import title_and_author
from ..pages import numbered
from . import grids
from .content import TAB, Inline, Paragraph, Picture, Span, TableCell, cell
from .file import FINDING_INDENT, TEXT_WIDTH, WordFile
from .grids import aside, heading
from .pictures import is_legible

LONGEST_DESCRIPTION = 1_000
_CHART_SCALE = 0.6
_KEYS_ACROSS = 3


def report(document: Document) -> bytes:
    file = WordFile(*title_and_author(document))
    file.paragraph("Kind", document.kind)
    file.paragraph("Title", document.title)
    file.paragraph("Subtitle", document.byline)
    first_appendix = next((chapter for chapter in document.chapters if chapter.in_appendix), None)
    for at, chapter in enumerate(document.chapters):
        if at:
            style = (
                "AppendixHeading"
                if chapter.in_appendix
                else "Heading1"
                if len(document.chapters) > 2
                else "SoleHeading"
            )
            file.paragraph(style, chapter.title, new_page=chapter is first_appendix, bookmark=chapter.name)
        for block, following in stoppable(zip_longest(chapter.blocks, chapter.blocks[1:])):
            if isinstance(block, ProblemList):
                _problems(file, block, chapter.name == "problems" and isinstance(following, Table | Note))
            else:
                _show(file, block, chapter.name, block is chapter.blocks[0])
        if not at and len(document.chapters) > 4:
            _contents(file, document.chapters)
    return file.saved()


def _contents(file: WordFile, chapters: tuple[Chapter, ...]) -> None:
    file.paragraph("TocHeading", "Contents", new_page=True)
    file.contents(
        [(label, TAB, Span(each.title, "Hyperlink", link=each.name)) for label, each in numbered(chapters)[1:]]
    )


def _show(file: WordFile, block: Block, chapter: str, is_first: bool) -> None:
    match block:
        case Note(finding=finding) if finding:
            _finding(file, finding.verdict, block.text)
        case Note(faint=True):
            aside(file, block.text, indented=chapter == "problems" and not is_first)
            # Or a chapter's title and its key could end a page.
            if is_first:
                file.keep_last(1)
        case Note():
            file.paragraph("Lead" if block.strong else "Normal", block.text)
        case Table():
            grids.table(file, block, chapter)
        case Scoreboard():
            grids.scoreboard(file, block)
        case HeatMap():
            grids.heat_map(file, block)
        case Boxes():
            grids.boxes(file, block)
        case Radar() | Lines():
            _chart(file, block)
        case Findings():
            heading(file, block.title)
            for found, review in stoppable(block.findings):
                _finding(file, found.verdict, found.message, *((review.status, review.note) if review else ()))
        case Notice():
            # Or two notices in a row would share one box.
            file.paragraph("Gap", keep=True)
            file.paragraph("Notice", Span(block.title, "Strong"), " ", block.text)
        case Details():
            _details(file, block, chapter)
        case Points():
            heading(file, block.title)
            for sentence in block.sentences:
                file.paragraph("ListBullet", sentence)
        case Totals():
            cards = [_card(*each) for each in block.counts]
            file.table([TEXT_WIDTH / len(cards) for _ in cards], [cards], style="ReportCards")
        case Requirements():
            _requirements(file, block)
        case Signature():
            # A signature on a page of its own could be put under anything.
            file.keep_last(2)
            signed = f"Signed: {block.name}" if block.name else "Signed"
            places = [cell(signed, style="Signature"), cell(), cell("Date", style="Signature")]
            file.table([TEXT_WIDTH * share for share in (0.6, 0.1, 0.3)], [places], style="ReportLayout")


def _details(file: WordFile, block: Details, chapter: str) -> None:
    file.paragraph("Heading2" if block.title else "Gap", block.title)
    rows = [[cell(Span(name, "Soft")), cell(value or "\n\n")] for name, value in block.pairs]
    if not any(value for _, value in block.pairs):
        style = "ReportForm"
    else:
        style = "ReportLayout" if chapter == "summary" else "ReportList"
    if rows:
        file.table((110, TEXT_WIDTH - 110), rows, style=style)


def _badge(verdict: str) -> Span:
    colours = palette.badge(verdict)
    return Span(f" {verdict or 'note'} ".replace(" ", "\xa0"), "Verdict", colours.text, colours.ground)


def _finding(file: WordFile, verdict: str, text: str, status: str = "", note: str = "") -> None:
    file.paragraph("Finding", _badge(verdict), TAB, text, keep=bool(status))
    _review(file, status, note)


def _review(file: WordFile, status: str, note: str, keep: bool = False) -> None:
    if status or note:
        label = Span(f"Status: {status}. " if status else "Note. ", "Strong")
        file.paragraph("FindingDetail", label, Span(note, "Soft"), keep=keep)


def _problems(file: WordFile, problems: ProblemList, has_evidence: bool) -> None:
    """A problem stays on one page, and on the page where its evidence starts."""
    heading(file, problems.title)
    for row in stoppable(problems.rows):
        keep = has_evidence or bool(row.status or row.note)
        file.paragraph("Problem", _badge(row.tag), TAB, Span(row.headline, "Strong"))
        if row.fate or row.detail:
            fate = Span(row.fate, "Strong", palette.colour("ink", row.fate))
            file.paragraph("ProblemDetail", fate, TAB, " ".join(row.detail), keep=keep)
        _review(file, row.status, row.note, has_evidence)
    if problems.note:
        file.paragraph("Normal", problems.note)


def _chart(file: WordFile, chart: Radar | Lines) -> None:
    figures = as_table(chart)
    if isinstance(chart, Radar):
        drawing, joined = svg.radar(chart) if geometry.has_shape(chart) else "", True
    else:
        drawing, joined = svg.lines(chart), chart.joined
    if not drawing or not is_legible(drawing):
        grids.table(file, figures)
        return
    heading(file, chart.title)
    file.paragraph("Chart", Picture(drawing, _described(figures), _CHART_SCALE))
    _legend(file, chart, joined)
    aside(file, chart.note)


def _described(figures: Table) -> str:
    rows = (
        ", ".join(filter(None, cells)) for cells in (figures.columns, *(cells_of(figures, r) for r in figures.rows))
    )
    text = f"{figures.title or 'Chart'}. {'; '.join(rows)}"
    return text if len(text) <= LONGEST_DESCRIPTION else text[:LONGEST_DESCRIPTION].rpartition(";")[0] + "; and so on"


def _legend(file: WordFile, chart: Radar | Lines, joined: bool) -> None:
    """A table, since in running text a line could break between a key and its name."""
    keys = [
        cell(Picture(svg.key(index, joined), f"Key to {series.name}", _CHART_SCALE), " ", series.name)
        for index, series in enumerate(chart.series)
        if series.name
    ]
    if across := min(len(keys), _KEYS_ACROSS):
        rows = list(zip_longest(*(keys[at::across] for at in range(across)), fillvalue=cell()))
        width = (TEXT_WIDTH - FINDING_INDENT) / _KEYS_ACROSS
        file.table([width] * across, rows, style="ReportLayout", indent=FINDING_INDENT, keep=bool(chart.note))


def _card(count: int, word: str, meaning: str) -> TableCell:
    total = Span(f"{count:,}", "Total", palette.colour("soft", word if count else ""))
    name = Span(f" {word}" + "s" * (word == WARNING and count != 1), "Strong")
    lines = Paragraph("TableText", (total, name)), Paragraph("TableText", (Span(meaning, "Soft"),))
    return TableCell(lines, palette.colour("wash"))


def _requirements(file: WordFile, block: Requirements) -> None:
    header = [cell(name, style="TableHeading") for name in ("item", "subject", "status", "evidence")]
    rows = [
        [
            cell(Span(item.reference, "Strong")),
            cell(item.topic),
            cell(_badge(item.status)),
            TableCell(tuple(Paragraph("TableText", _evidence(each)) for each in item.evidence)),
        ]
        for item in block.items
    ]
    heading(file, block.title)
    file.table((62, 130, 76, TEXT_WIDTH - 268), rows, header, "ReportList")


def _evidence(each: Evidence) -> tuple[Inline, ...]:
    label = Span(each.label, "Hyperlink" if each.chapter else "", link=each.chapter)
    return (label, ": ", each.text) if each.label else (each.text,)
