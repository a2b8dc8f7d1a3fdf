"""The news-source audit with TF-IDF on RUWA, and on ten times its text: as more articles, and as longer ones."""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import AUDIT_TUI, PUBLIC, print_table, process

TIMES = 10


def ruwa():
    with zipfile.ZipFile(PUBLIC / "RUWA_01.08.23.csv.zip") as archive, archive.open(archive.namelist()[0]) as file:
        return pd.read_csv(file, usecols=["Site", "Event", "title", "desc"]).fillna("")


def more_articles(frame):
    """Exact copies would be dropped as repeats, so each carries a number, which is not a word."""
    copies = (
        frame.assign(
            **{field: frame[field].where(frame[field] == "", f"{n} " + frame[field]) for field in ("title", "desc")}
        )
        for n in range(TIMES)
    )
    return pd.concat(copies)


def longer_articles(frame):
    """Each article joined with nine others of its outlet and event."""
    random, longer = np.random.default_rng(0), frame.copy()
    for _ in range(TIMES - 1):
        for field in ("title", "desc"):
            others = frame.groupby(["Site", "Event"])[field].transform(
                lambda texts: random.permutation(texts.to_numpy())
            )
            longer[field] = (longer[field] + "\n" + others).str.strip()
    return longer


def measure(frame, folder):
    path = Path(folder) / "articles.csv"
    frame.to_csv(path, index=False, encoding="utf-8")
    options = ["--outlet", "Site", "--event", "Event", "--text", "title", "--text", "desc", "--format", "json"]
    run = process([*AUDIT_TUI, "sources", path, *options])
    measurements = json.loads(run.output)["measurements"]
    similar = [m["value"] for m in measurements if m["metric"] == "similarity" and not m["item"]]
    return run, path.stat().st_size / 1e6, similar


def rows(folder):
    frame, first = ruwa(), None
    for name, made in (
        ("RUWA", frame),
        ("ten times the articles", more_articles(frame)),
        ("ten times as long", longer_articles(frame)),
    ):
        run, megabytes, similar = measure(made, folder)
        first = first or (run.seconds, similar)
        # The same words in the same outlets must rank the pairs of outlets alike.
        assert np.corrcoef(first[1], similar)[0, 1] > 0.9, name
        yield (
            name,
            f"{len(made):,}",
            f"{megabytes:.0f}",
            f"{run.seconds:.1f}",
            f"{run.seconds / first[0]:.1f}",
            f"{run.megabytes:.0f}",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(("audit-tui sources", "rows", "MB of text", "seconds", "times as long", "peak MB"), rows(scratch))
