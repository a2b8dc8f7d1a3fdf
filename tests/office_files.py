"""Word and Excel files, made from blocks and read back without the libraries that wrote them."""

import csv
import io
import zipfile
from xml.etree import ElementTree

from audit_core import History, audit, write_report
from audit_core.export.blocks import (
    Chapter,
    Details,
    Document,
    Evidence,
    Findings,
    Notice,
    Points,
    Requirement,
    Requirements,
    Signature,
    Totals,
)
from audit_core.export.formats import FORMATS
from audit_core.result import Finding, Measurement, Review
from audit_core.views.types import (
    Boxes,
    HeatMap,
    Lines,
    Note,
    ProblemList,
    ProblemRow,
    Radar,
    Row,
    Scale,
    Score,
    Scoreboard,
    ScoreRow,
    Series,
    Table,
)

OFFICE = ("docx", "xlsx")
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
AWKWARD = ("=1+1", "https://example.org/a", "<r><t>x</t></r>", "_x0041_ &amp; {=A1}", "a'b[c]:d/e\\f?*", "女性😀" * 20)


def hiring(folder, groups, **options):
    """For each group, how many were hired and of how many."""
    with (folder / "hiring.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((name, "yes" if at < hired else "no") for name, (hired, of) in groups.items() for at in range(of))
        csv.writer(file).writerows([("sex", "hired"), *rows])
    History(folder / "history.csv").add(
        audit(folder / "hiring.csv", protected="sex", prediction="hired", favourable="yes", **options)
    )
    return folder / "history.csv"


def written(history, name, **options):
    return write_report(history, history.parent / name, tell=lambda _: None, **options).read_bytes()


def made(name, *blocks, title="Title"):
    return FORMATS[name].render(Document("Report", title, "Today", (Chapter("first", "First", blocks),)))


def parts(content):
    """Parsing them also shows that they are well formed."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        names = (name for name in package.namelist() if not name.endswith(".png"))
        return {name: ElementTree.fromstring(package.read(name)) for name in names}


def words(element):
    return "".join(each.text or "" for each in element.iter(f"{W}t"))


def body(content):
    return parts(content)["word/document.xml"][0]


def word_rows(content):
    return [[words(cell) for cell in row.iter(f"{W}tc")] for row in body(content).iter(f"{W}tr")]


def every_block(say):
    """One of each kind. `say` makes every text in them."""
    finding = Finding("code", "flagged", say("finding"))
    figure = Measurement(metric="impact_ratio", value=0.5, low=0.4, high=0.6)
    series = (Series(say("series"), (0.2, 0.9, None)),)
    row = Row((say("row"), "0.50"), (figure,), "flagged", figure, (0.1, 0.5))
    score = Score("0.50", 0.5, say("whose"), "flagged", "flagged")
    problem = ProblemRow("flagged", say("headline"), (say("detail"),), None, "worse", "accepted", say("remark"))
    item = Requirement(say("item"), say("topic"), "attested", (Evidence(say("label"), say("evidence")),))
    return (
        Note(say("note")),
        Note(say("found"), finding),
        Table(say("table"), (say("column"), "ratio"), (row,), Scale(0, 1, (0.8,)), say("under the table")),
        Radar(say("radar"), ("a", "b", "c"), series, say("under the radar")),
        Lines(say("lines"), series, "tpr", note=say("under the lines")),
        HeatMap(say("heat"), (say("across"),), (say("down"), "b"), ((0.1, 0.9),), "tpr", say("under the heat")),
        Boxes(say("boxes"), ((say("box"), (0, 1, 2, 3, 4)),), "z", say("under the boxes")),
        Scoreboard((say("who"), say("score")), (ScoreRow(say("name"), (score,)),), say("key"), say("board")),
        ProblemList(say("problems"), (problem,), say("the rest")),
        Notice(say("notice"), say("caveat")),
        Details(say("details"), ((say("term"), say("meaning")),)),
        Totals(((3, "warning", say("total")),)),
        Findings(say("findings"), ((finding, Review(finding.key, "accepted", say("review"))),)),
        Points(say("points"), (say("point"),)),
        Requirements(say("requirements"), (item,)),
        Signature(say("auditor")),
    )
