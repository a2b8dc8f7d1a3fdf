"""Reports, from the command, the Python API and the app."""

import csv
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from driving import drive
from markdown_it import MarkdownIt

from audit_core import History, InputError, Settings, audit, write_report
from audit_core.checklists import assess, load, with_answers
from audit_core.export import ai_act, pages
from audit_core.export.blocks import Chapter, Document
from audit_core.export.statements import STATEMENTS, with_statements
from audit_core.registry import METRICS
from audit_core.result import Answer, Audit, Measurement, Review
from audit_core.views.sections import sections
from audit_core.views.types import Boxes, HeatMap, Lines, Radar, Series
from audit_tui.render import lines
from support import command

AWKWARD = (
    "<script>alert(1)</script>",
    "[x](https://example.org) | *b* _c_ `d`",
    "![i](https://example.org/i.png) &amp; {{ 7*7 }}",
    "=1+1 [/x] \x1b[31m\u202e",
    "女性" * 20,
    "W" * 70,
)
OPTIONS = {"protected": ["sex", "race"], "prediction": "hired", "favourable": "yes", "ll144": True}


def hiring(folder, races=("A", "B"), hired=12, extra=(), **options):
    """For each race, `hired` of 40 women and 48 of 80 men."""
    rows = [
        (sex, race, "yes" if at < most else "no")
        for race in races
        for sex, most, people in (("F", hired, 40), ("M", 48, 80))
        for at in range(people)
    ]
    path = folder / "hiring.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("sex", "race", "hired"), *rows, *extra])
    return audit(path, **(OPTIONS | options))


def saved(folder, *audits):
    history = History(folder / "history.csv")
    for day, each in enumerate(audits, 1):
        history.save(replace(each, created=f"2026-03-{day:02}T09:00:00Z"))
    return history.path


def written(history, name="report.md", **options):
    told = []
    path = write_report(history, history.parent / name, tell=told.append, **options)
    return path.read_text(encoding="utf-8"), " ".join(told)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links |= {value for name, value in attributes if name in ("href", "src")}
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return hiring(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    agqc = load("agqc")
    answers = [Answer("agqc", question.id, "yes", AWKWARD[at % 6]) for at, question in enumerate(agqc.questions)]
    earlier, later = (with_answers(hiring(folder, AWKWARD, hired), agqc, answers) for hired in (30, 12))
    later = replace(later, reviews=(Review(later.findings[0].key, "accepted", AWKWARD[0]),))
    return saved(folder, earlier, with_statements(later, dict.fromkeys(STATEMENTS, "# " + AWKWARD[2])))


def test_the_command_needs_the_history_alone_and_keeps_statements(tmp_path):
    history = saved(tmp_path, hiring(tmp_path))
    (tmp_path / "hiring.csv").unlink()
    done = command("report", history, "--output", tmp_path / "r.html", "--auditor", "Internal Audit")
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / "r.html").stat().st_mode & 0o777 == 0o600
    text, _ = written(history)
    assert "Internal Audit" in text
    assert re.search(r"\| F \| 80 \| 30.0% \| 0.50 \|.*flagged", text)


def test_a_finding_shows_its_status_and_note(tmp_path, plain):
    history = saved(tmp_path, replace(plain, reviews=(Review(plain.findings[0].key, "accepted", "Under review."),)))
    for name in ("r.md", "r.html"):
        assert "Status: accepted. Under review." in Page(written(history, name)[0]).text


@pytest.mark.parametrize("template", ["audit", "ai-act", "ll144"])
def test_awkward_text_stays_text(awkward, template):
    html = Page(written(awkward, "r.html", template=template)[0])
    markdown = Page(MarkdownIt("commonmark").enable("table").render(written(awkward, template=template)[0]))
    for page in (html, markdown):
        assert not page.tags & {"script", "img", "link", "iframe", "code", "em"}
        assert all(link.startswith("#") for link in page.links)
        assert all(name in page.text for name in (*AWKWARD[:3], *AWKWARD[4:], "# " + AWKWARD[2]))
        assert not {"\x1b", "\u202e"} & set(page.text)
    assert {link[1:] for link in html.links} <= html.ids


@pytest.mark.parametrize("ascii", [False, True])
def test_awkward_text_stays_text_in_the_terminal(awkward, ascii):
    views = [view for section in sections(History(awkward).latest()) for view in section.views]
    drawn = [line.text for view in views for line in lines(view, 80, ascii)]
    assert all(text.cell_len <= 80 and text.plain.isprintable() for text in drawn)
    assert any("[/x]" in text.plain for text in drawn)


def test_checklists_and_studies_go_with_the_audit_before_them(tmp_path, plain):
    answers = assess("dataset", {"origin": "yes"}), assess("agqc", {"bias": "yes"})
    history = saved(tmp_path, plain, *answers)
    text, _ = written(history)
    assert all(part in text for part in ("## Fairness", "Dataset transparency", "this audit speaks against it"))
    assert "## Fairness" not in written(history, audits=2)[0]

    History(history).save(replace(hiring(tmp_path, hired=24), created="2026-06-01T09:00:00Z"))
    text, _ = written(history)
    assert "## Changes since the last audit" in text
    assert "## Checklists" not in text
    assert "## Checklists" in written(history, audits=[-1, 2])[0]


def statuses(result):
    return {item.reference: item.status for article in ai_act.evidence_map(result) for item in article.items}


def test_the_evidence_map_tells_measured_from_attested_and_the_rest(plain):
    answered = assess("agqc", {"stop": "yes", "over-reliance": "partly", "bias": "yes"}, plain)
    answered = with_answers(answered, load("agqc"), [Answer("agqc", "more-data", "yes", carried=True)])
    found = statuses(with_statements(answered, {"metric_reasons": "Because."}))
    assert (found["13(3)(b)(v)"], found["14(4)(e)"], found["IV 4"]) == ("measured", "attested", "attested")
    only_partly, contradicted, unconfirmed, one_reason_of_two = "14(4)(b)", "10(2)(g)", "10(2)(e)", "9(8)"
    others = [found[item] for item in (only_partly, contradicted, unconfirmed, one_reason_of_two)]
    assert others == ["answered partly", "contradicted", "unconfirmed", "unanswered"]


def test_a_model_trained_for_the_audit_is_no_evidence_about_the_system():
    figure = Measurement("fairness", metric="accuracy", value=0.9)
    found = (statuses(Audit(measurements=(figure.at(model=name),)))["15(1)"] for name in ("forest", "ours.onnx"))
    assert tuple(found) == ("unanswered", "measured")


def test_the_evidence_map_names_only_what_exists():
    questions = {f"{name}/{each.id}" for name in ("dataset", "system", "agqc") for each in load(name).questions}
    known = {"questions": questions, "metrics": set(METRICS), "statements": set(STATEMENTS)}
    known |= {"related": questions, "parts": questions | set(STATEMENTS)}
    for item in (item for article in ai_act.mapping().values() for item in article.values()):
        for kind in item.keys() - {"subject"}:
            assert set(item[kind]) <= known[kind]


def test_the_public_summary_names_what_is_missing(tmp_path):
    history = saved(tmp_path, hiring(tmp_path, extra=[("F", "C", "no")] * 4, ll144_drop_small=True))
    who = {"organisation": "Acme", "system": "Screen 2", "auditor": "Ann Lee", "independence": "No interest."}
    everything = "organisation, system, auditor, statement of independence, data source, date of first use and reason"
    assert f"still missing: {everything}" in written(history, template="ll144")[0]
    text, told = written(history, template="ll144", data_source="Applications in 2025.", **who)
    for each in (text, told):
        assert "still missing: date of first use and reason for exclusions" in each
    text, _ = written(history, template="ll144", first_use="2024-05-01", exclusion_reason="Too few.")
    assert "missing" not in text
    assert "hiring.csv" not in text


def test_the_public_summary_warns_of_small_groups_before_it_is_written(tmp_path):
    history, output = saved(tmp_path, hiring(tmp_path, extra=[("X", "A", "yes")])), tmp_path / "r.md"
    early = []
    write_report(history, output, "ll144", tell=lambda text: output.exists() or early.append(text))
    assert any("fewer than 5 people: sex 'X'" in text for text in early)
    assert "| X | 1 | 1 | 100.0% |" in output.read_text(encoding="utf-8")
    assert "| X | 1 | withheld |" in written(history)[0]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("r.pdf", {}, "print the HTML"),
        ("history.csv", {}, "End the name with .html or .md"),
        ("nowhere/r.md", {}, "no folder"),
        ("r.md", {"template": "aiact"}, "Did you mean 'ai-act'"),
        ("r.md", {"template": "ll144"}, "--ll144"),
        ("r.md", {"audits": 7}, "No audit matches"),
        ("r.md", {"auditer": "x"}, "Did you mean 'auditor'"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(tmp_path, name, options, message):
    history = saved(tmp_path, assess("dataset", {"origin": "yes"}))
    before = history.read_bytes()
    with pytest.raises(InputError, match=message):
        written(history, name, **options)
    assert (list(tmp_path.iterdir()), history.read_bytes()) == ([history], before)


def test_export_in_the_app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = hiring(tmp_path, extra=[("X", "A", "yes")])
    history = saved(tmp_path, result)

    async def scenario(user):
        await user.press("e", *["down"] * 5, "enter")
        await user.type("Internal Audit")
        await user.press("enter", *["up"] * 5, "enter")
        assert "Withheld, as fewer than 5 people: sex 'X'" in user.reads()
        assert not (tmp_path / "audit-report.html").exists()
        await user.press("down", "enter")
        for steps in (4, 5):
            await user.press("e", "down", "enter", *["down"] * steps, "enter", "up", "enter")

    drive(scenario, history, Settings(), resume=True)
    assert "Internal Audit" in (tmp_path / "audit-report.html").read_text(encoding="utf-8")
    assert History(history).latest().facts["statement:auditor"] == "Internal Audit"
    exported = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert exported["measurements"] == result.to_dict()["measurements"]
    header = "dimension,model,variant,attribute,group,item,metric,value,low,high,n,verdict\n"
    assert (tmp_path / "results.csv").read_text(encoding="utf-8").startswith(header)


MEASURE = """
const faults = [], page = document.querySelector("main").getBoundingClientRect();
const outside = (box, frame) => box.left < frame.left - 1 || box.right > frame.right + 1;
for (const chart of document.querySelectorAll("svg")) {
  const frame = chart.getBoundingClientRect(), labels = [...chart.querySelectorAll("text")];
  labels.forEach((label, at) => {
    const a = label.getBoundingClientRect();
    if (outside(a, frame) || a.top < frame.top - 2 || a.bottom > frame.bottom + 2) faults.push(label.textContent);
    for (const b of labels.slice(0, at).map(each => each.getBoundingClientRect()))
      if (a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom)
        faults.push("overlap: " + label.textContent);
  });
}
for (const part of document.querySelectorAll("table, p, li, dd, h1"))
  if (outside(part.getBoundingClientRect(), page)) faults.push(part.textContent.slice(0, 80));
document.body.textContent = JSON.stringify({labels: document.querySelectorAll("svg text").length, faults});
"""


def test_in_a_real_browser_no_label_is_clipped_and_no_table_is_too_wide(awkward, browser):
    series = tuple(Series(name, (0.2, None, 0.9, 1, 0.5, 0)) for name in AWKWARD)
    charts = (
        Radar("Radar", AWKWARD, series),
        Lines("Lines", series, "tpr", AWKWARD[5], AWKWARD),
        HeatMap("Heat", AWKWARD, AWKWARD * 2, ((0.5, None) * 6,) * 6, "spearman"),
        Boxes("Boxes", tuple((name, (0, 1, 2, 3, 12_000)) for name in AWKWARD), "z"),
    )
    more = pages.html(Document("", "", "", (Chapter("charts", "", charts),))).partition("</header>")[2]
    html = written(awkward, "r.html", template="ai-act")[0].partition("</main>")[0] + more
    # The width of A4 between its margins, and a script of the test's own, which the page's policy would stop.
    html = re.sub("<meta http-equiv.*", "", html).replace("@media print", "@media all")
    seen = json.loads(browser.text(html + f"<style>main {{ width: 178mm }}</style><script>{MEASURE}</script>"))
    assert seen["labels"] > 50
    assert seen["faults"] == []
