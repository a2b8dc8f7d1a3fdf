"""An audit with every awkward kind of text, and what a spreadsheet does to its file."""

import csv
import io
import re
from dataclasses import replace

from audit_core.history import History
from audit_core.result import (
    Answer,
    Attribute,
    Audit,
    Checklist,
    Fact,
    Finding,
    Layer,
    Link,
    Measurement,
    Question,
    Review,
)
from audit_core.settings import Settings
from audit_core.stats.rates import Rate

AWKWARD = [
    *("007", "1-2", "1e5", "12345678901234567890", "TRUE", "Mar-1", "May 2024", "50%", "(5)", "$3", "1,5"),
    *("=1+1", "+49", "-", "@x", "'quoted", " padded ", "two\nlines\r", 'say "no"', "a;b,c", "Männlich"),
    *("\\u0041", "x,saved,y", "2024-01-02", "\x1b[31m", "M\ufffdnnlich"),
]


def example(**changes):
    finding = Finding("gap", "flagged", "Fewer, and “worse”.", "fairness", attribute="age", weight=0.25)
    audit = Audit(
        Settings(data=["2024 q1.csv"], protected=["age:25,45", "sex"], favourable=["01"], threshold="0.50"),
        tuple(
            Measurement(
                "fairness",
                "",
                "",
                "age",
                group,
                "",
                "impact_ratio",
                0.7125,
                1e-05,
                1234.5,
                12345,
                "clear",
                Rate(8796, 12345, 12345),
            )
            for group in AWKWARD
        ),
        (finding,),
        (Fact("sha256", "1234e567"), Fact("cuts", "25,45", "age")),
        (Attribute("age", tuple(AWKWARD)), Attribute("sex", ("1", "2")), Attribute("age & sex", parts=("age", "sex"))),
        (Layer("strata", "Q3: job", ("<5", "5 to <10", "10")),),
        (
            Checklist(
                "own",
                "1-2",
                "1.10",
                (Question("1.10", "=c", "a;b", "007", (Link(("z", "gini"), ("flagged",)),), ("9",)),),
            ),
        ),
        (Answer("own", "1.10", "n/a", "=cmd|' /c calc'!A1", carried=True),),
        (Review(finding.key, "accepted", "1/2"),),
        place="results/fairness",
        draft=Settings(protected=["age:30"]),
    )
    return replace(audit, **changes)


def saved(path, *audits):
    history = History(path)
    for audit in audits:
        history.save(audit)
    return list(audits)


def resave(path, delimiter=",", encoding="utf-8", digits=15):
    """Convert whatever looks like a formula, number, date or truth value, as a spreadsheet does."""

    def convert(cell):
        if re.fullmatch(r"\s*[-+]?\d+\.?\d*(e[-+]?\d+)?\s*", cell):
            number = f"{float(cell):.{digits}G}"
            return number.replace(".", ",") if delimiter == ";" else number
        if re.match(r"[=+@-]|\d+[-/%,]|[($]\d|(Mar|May)\W\d|TRUE", cell):
            return "#CONVERTED"
        return "02/01/2025 03:04" if re.fullmatch(r"'?\d{4}-\d\d-\d\dT.*", cell) else cell

    rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8"), newline=""))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([convert(cell) for cell in row] for row in rows)
