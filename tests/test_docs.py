"""The manual's examples run and print what it shows, its links lead somewhere, and its reference is up to date."""

import random
import re
import runpy
import shlex
import shutil
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest
import skops.io
import typer
from driving import drive
from sklearn.linear_model import LogisticRegression
from typer.testing import CliRunner

from audit_core import History, assess, audit
from audit_core.demo import write_demo
from audit_core.registry import CHECKS, DIMENSIONS, METRICS, Holds
from audit_tui.cli import COMMANDS, build
from support import ROOT

README, DOCS = ROOT / "README.md", ROOT / "docs"
INDEXES = (README, DOCS / "reference" / "README.md")
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
GUIDES = sorted((DOCS / "guides").glob("*.md"))
NEEDS_MORE = re.compile(r"://|UCI_|RUWA_|german-credit|agqc\.csv|hmda\.csv")
"""A server or a public data set. Here their options are only parsed."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def links(page):
    """The file and the anchor of each link within the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def named(page):
    return str(page.relative_to(ROOT))


def squeezed(line):
    """A line of output without its spacing, or the day on which it was printed."""
    return re.sub(r"(?<=audit of )\d+ \w+ \d{4}", "DATE", " ".join(line.split()))


@pytest.fixture(scope="module")
def practice(tmp_path_factory):
    """The files that a reader of the guides is told to make."""
    folder = tmp_path_factory.mktemp("practice")
    runpy.run_path(str(ROOT / "examples" / "synthetic.py"))["write_all"](folder)
    return folder


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Small synthetic files under the names that the other pages use."""
    folder = tmp_path_factory.mktemp("manual")
    everyone = pd.read_csv(write_demo(folder).data[0])
    loans = everyone[:600]
    everyone[600:1200].to_csv(folder / "development.csv", index=False)
    loans.to_csv(folder / "loans.csv", index=False)
    scorer = LogisticRegression().fit(loans[["debt_ratio", "late_payments"]], (loans.repaid == "yes").astype(int))
    skops.io.dump(scorer, folder / "scorer.skops")
    (folder / "score.sh").write_text("awk -F, 'NR > 1 { print 700 - 300 * $9 }'", encoding="utf-8")
    [spec] = blocks(DOCS / "reference" / "commands.md", "yaml")
    (folder / "audit.yaml").write_text(spec, encoding="utf-8")
    result = audit(spec=folder / "audit.yaml")
    for month in range(1, 8):
        each = assess("dataset", {"origin": "yes"}) if month == 2 else result
        History(folder / "last.csv").save(replace(each, id=f"a{month:010}", created=f"2026-0{month}-01T00:00:00Z"))
    shutil.copy(folder / "last.csv", folder / "audits.csv")
    chance, words = random.Random(0), [f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    articles = [
        (site, story, " ".join(chance.sample(words, 4)), " ".join(chance.sample(words, 12)))
        for site in ("example.org", "example.com", "example.net")
        for story in ("flood", "vote") * 8
    ]
    pd.DataFrame(articles, columns=["site", "story", "title", "body"]).to_csv(folder / "articles.csv", index=False)
    return folder


@cache
def program():
    return build()


def follow(line, here):
    """Run a command line, and give what it printed."""
    words = shlex.split(line, comments=True)[1:]
    words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, "")
    name, *rest = words if words[0] in COMMANDS else ["app", *words]
    if name == "app" or NEEDS_MORE.search(line):
        typer.main.get_command(program()).commands[name].make_context(name, rest)
        return ""
    done = CliRunner().invoke(program(), words, catch_exceptions=False, env={"COLUMNS": "100"})
    assert done.exit_code == 0, (line, done.output)
    if target:
        (here / target).write_text(done.stdout.replace(",,,,\n", ",yes,,,\n"), encoding="utf-8")
    return done.stdout


def follow_page(page, here):
    """Run a page's examples in order, and give what its commands printed. A spec names its file in a comment."""
    printed = ""
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(text, {})
        elif language == "yaml" and (name := re.match(r"# (\S+\.yaml)\n", text)):
            (here / name[1]).write_text(text, encoding="utf-8")
        elif language == "sh":
            lines = text.replace("\\\n", "").splitlines()
            printed += "".join(follow(line, here) for line in lines if line.startswith("audit-tui "))
    return printed


@pytest.mark.parametrize("page", GUIDES, ids=named)
def test_a_guide_shows_what_its_commands_print(page, practice, tmp_path, monkeypatch):
    if "import lightgbm" in page.read_text(encoding="utf-8"):
        pytest.importorskip("lightgbm")
    shutil.copytree(practice, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    printed = {squeezed(line) for line in follow_page(page, tmp_path).splitlines()}
    shown = "".join(blocks(page, "text")).splitlines()
    assert shown
    assert [line for line in shown if squeezed(line) not in printed] == []


def test_the_readme_shows_the_demo(tmp_path):
    async def overview(user):
        return user.sees()

    [shown] = blocks(README, "text")
    screen = [squeezed(line.lstrip("›│")) for line in drive(overview, tmp_path / "h.csv", demo="credit").splitlines()]
    assert [line for line in shown.splitlines() if squeezed(line) not in screen] == []


@pytest.mark.parametrize("page", [p for p in PAGES if p not in GUIDES and blocks(p, "(?:sh|python)")], ids=named)
def test_documented_commands_and_python_run(page, files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    follow_page(page, tmp_path)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=named)
def test_links(page):
    for target, anchor in links(page):
        assert target.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target


def test_every_page_is_listed():
    assert set(PAGES) - {target for index in INDEXES for target, _ in links(index)} <= {README}


def test_the_pages_that_the_source_names_exist():
    folders = ("audit_core", "tui", "examples", "benchmarks")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".yaml")]
    names = {name for path in sources for name in re.findall(r"docs/[\w/-]+\.md", path.read_text(encoding="utf-8"))}
    assert names
    assert [name for name in names if not (ROOT / name).exists()] == []


def test_every_option_and_metric_is_in_the_reference():
    for path, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run make docs"
    for command in typer.main.get_command(build()).commands.values():
        assert [each.name for each in command.params if not each.help] == []
    assert all(metric.definition for metric in METRICS.values())
    assert len(METRICS) == sum(len(check.metrics) for check in CHECKS), "a metric is declared twice"


def test_every_metric_of_a_full_audit_is_declared(files):
    options = {"score": "score", "within": "product", "period": "applied", "ll144": True, "protected": "sex"}
    result = audit(spec=files / "audit.yaml", checks="all", attack_queries=50, **options)
    assert {figure.metric for figure in result.measurements} <= set(METRICS)
    by_group = {each.metric for each in result.measurements if DIMENSIONS[each.dimension].holds is Holds.TABLES}
    assert [name for name in by_group if not METRICS[name].reveals] == []
    assert len({figure.key for figure in result.measurements}) == len(result.measurements)


def test_the_screenshot_asks_for_nothing_outside():
    picture = (DOCS / "screenshot.svg").read_text(encoding="utf-8")
    assert "FLAGGED" in picture
    assert re.findall(r"https?://[^\"]*|@font-face|@import|href", picture) == ["http://www.w3.org/2000/svg"]
