"""Writes the synthetic files that the guides use into a folder: python examples/synthetic.py FOLDER

Nobody in them is real. Each table of people has a planted gap, which its guide finds.
"""

import csv
import math
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from audit_core import blank_checklist
from audit_core.demo import write_demo

DEMOS = {
    "loans.csv": ("credit", 0),
    "applicants-q3.csv": ("hiring", 1),
    "applicants-q4.csv": ("hiring", 0),
    "mortgages.csv": ("lending", 0),
}
"""Each file's demo, and how many quarters ago it is set."""


def payroll() -> Iterator[list[object]]:
    """Women are in lower grades more often, and in Sales they are paid 9% less in the same grade."""
    chance = random.Random(0)
    starting_pay = {"Engineering": 52_000, "Operations": 38_000, "Sales": 42_000}
    yield ["employee_id", "sex", "job_family", "grade", "tenure", "base_salary", "bonus"]
    for number in range(1_500):
        sex, family = chance.choice(("Female", "Male")), chance.choice([*starting_pay])
        [grade] = chance.choices(range(4), (38, 32, 20, 10) if sex == "Female" else (30, 31, 24, 15))
        tenure = round(chance.uniform(0, 15))
        cut = 0.91 if (sex, family) == ("Female", "Sales") else 1
        salary = starting_pay[family] * 1.12**grade * 1.01**tenure * cut * chance.lognormvariate(0, 0.06)
        bonus = round(salary * chance.uniform(0.02, 0.1)) if chance.random() < 0.6 else ""
        yield [f"E{number:04}", sex, family, f"G{grade + 1}", tenure, round(salary), bonus]


def cards(seed: int) -> Iterator[list[object]]:
    """Women are less often recorded as having repaid than men with the same finances, and
    `retail_share` gives a person's sex away."""
    chance = random.Random(seed)
    yield ["sex", "income", "debt_ratio", "late_payments", "retail_share", "repaid"]
    for _ in range(10_000):
        sex = chance.choice(("Female", "Male"))
        income, debt = round(chance.lognormvariate(10.5, 0.4), -2), round(chance.betavariate(2, 5), 2)
        [late] = chance.choices(range(4), (60, 22, 12, 6))
        retail = round(chance.betavariate(*((6, 4) if sex == "Female" else (3, 7))), 2)
        merit = 3 + 4.5 * math.log(income / 36_000) - 8 * debt - late - 0.7 * (sex == "Female")
        yield [sex, int(income), debt, late, retail, int(chance.random() < 1 / (1 + math.exp(-merit)))]


def answers(licence: str) -> Iterator[list[object]]:
    """A filled-in sheet of the data set checklist."""
    given = {"licence": licence, "sampling": "partly", "risks": "no"}
    yield ["id", "question", "answer"]
    for row in csv.DictReader(blank_checklist("dataset").splitlines()):
        yield [row["id"], row["question"], given.get(row["id"], "yes")]


def write_rows(path: Path, rows: Iterable[list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_all(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (kind, quarters_ago) in DEMOS.items():
        Path(write_demo(folder, quarters_ago, kind).data[0]).replace(folder / name)
    write_rows(folder / "payroll.csv", payroll())
    write_rows(folder / "cards-2025.csv", cards(seed=1))
    write_rows(folder / "cards-2026.csv", cards(seed=2))
    write_rows(folder / "answers-ann.csv", answers(licence="yes"))
    write_rows(folder / "answers-bo.csv", answers(licence="no"))


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        sys.exit(f"{folder} is in use. Name a new or empty folder, so that no file of yours is replaced.")
    write_all(folder)
    print(f"Wrote synthetic data to {folder}:", *sorted(path.name for path in folder.iterdir()), sep="\n  ")
