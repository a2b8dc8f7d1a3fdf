"""Regressions with ten controls on synthetic loans, against pandas with statsmodels. Whole processes, in turns."""

import json
import math
import sys
from collections.abc import Iterator
from statistics import NormalDist, median, median_low

import duckdb
from harness import AUDIT_TUI, WORK, print_table, process

TURNS = 5
NUMBERS = ("credit_score", "ltv", "dti", "income", "amount", "term", "years_employed")
CATEGORIES = ("purpose", "region", "occupancy")


def _uniform(name: str) -> str:
    return f"((hash(i, '{name}') % 1000000 + 0.5) / 1000000)"


COLUMNS = (
    "'L' || i AS loan_id",
    f"['White', 'White', 'White', 'Black', 'Hispanic', 'Asian'][1 + floor(6 * {_uniform('r')})::INT] AS race",
    f"(560 + 130 * ({_uniform('c')} + {_uniform('d')}) - 20 * (race = 'Black')::INT)::INT AS credit_score",
    f"round(50 + 50 * {_uniform('l')}, 1) AS ltv",
    f"round(15 + 40 * {_uniform('t')}, 1) AS dti",
    f"round(25000 * exp(2 * {_uniform('i')}))::INT AS income",
    f"1000 * (60 + 600 * {_uniform('a')})::INT AS amount",
    f"[120, 180, 240, 360][1 + floor(4 * {_uniform('m')})::INT] AS term",
    f"(30 * {_uniform('y')})::INT AS years_employed",
    f"['purchase', 'refinance', 'cash out', 'improve'][1 + floor(4 * {_uniform('p')})::INT] AS purpose",
    f"'region ' || floor(9 * {_uniform('g')})::INT AS region",
    f"['owner', 'second home', 'investor'][1 + floor(3 * {_uniform('o')})::INT] AS occupancy",
    "1.5 + (credit_score - 690) / 45 - (ltv - 75) / 25 - (dti - 35) / 15 - 0.4 * (race = 'Black')::INT AS merit",
    f"CASE WHEN {_uniform('x')} < 1 / (1 + exp(-merit)) THEN 'Approved' ELSE 'Denied' END AS action",
    f"round(6.5 - merit / 8 + 0.08 * (race = 'Hispanic')::INT + {_uniform('e')}, 3) AS rate",
)
LEAN = f"""
import json, sys
import pandas as pd
import statsmodels.api as sm
path, outcome = sys.argv[1:]
frame = pd.read_csv(path, usecols=["race", outcome, *{NUMBERS}, *{CATEGORIES}])
groups = pd.get_dummies(frame.race, dtype=float).drop(columns="White")
levels = pd.get_dummies(frame[list({CATEGORIES})], drop_first=True, dtype=float)
x = pd.concat([groups, frame[list({NUMBERS})], levels], axis=1).assign(constant=1.0)
if outcome == "action":
    fit = sm.Logit(frame.action == "Denied", x).fit(disp=0, cov_type="HC0")
else:
    fit = sm.OLS(frame.rate, x).fit(cov_type="HC3")
print(json.dumps({{group: [fit.params[group], fit.bse[group]] for group in groups}}))
"""
"""The quickest way that we know: only the needed columns, no formula, and only the coefficients."""
USUAL = f"""
import sys
import pandas as pd
import statsmodels.formula.api as smf
path, outcome = sys.argv[1:]
frame = pd.read_csv(path)
terms = " + ".join(["C(race, Treatment('White'))", *{NUMBERS}, *{CATEGORIES}])
if outcome == "action":
    frame["denied"] = (frame.action == "Denied").astype(int)
    fit = smf.logit("denied ~ " + terms, frame).fit(disp=0, cov_type="HC0")
else:
    fit = smf.ols("rate ~ " + terms, frame).fit(cov_type="HC3")
print(fit.params, fit.bse)
"""
CASES = (
    ("Decision", "action", "--prediction action --favourable Approved", "odds_ratio", math.log),
    ("Price", "rate", "--price rate", "controlled_difference", float),
)


def rows() -> Iterator[tuple[object, ...]]:
    WORK.mkdir(exist_ok=True)
    z, controls = NormalDist().inv_cdf(0.975), [word for each in NUMBERS + CATEGORIES for word in ("--control", each)]
    for size in (100_000, 1_000_000):
        if not (path := WORK / f"regressed-{size}.csv").exists():
            loans = f"SELECT * EXCLUDE (merit) FROM (SELECT {', '.join(COLUMNS)} FROM range({size}) r(i))"
            duckdb.connect().execute(f"COPY ({loans}) TO ?", [str(path)])
        for title, column, options, metric, scale in CASES:
            ours = [*AUDIT_TUI, "run", path, "--protected", "race", "--reference", "race=White", *options.split()]
            ours += [*controls, "--format", "json"]
            commands = (ours, *([sys.executable, "-c", peer, path, column] for peer in (USUAL, LEAN)))
            turns = [[process(each) for each in commands] for _ in range(TURNS)]
            mine, _, theirs = (median_low(side) for side in zip(*turns, strict=True))
            figures = {
                each["group"]: each for each in json.loads(mine.output)["measurements"] if each["metric"] == metric
            }
            apart = 0.0
            for group, (coefficient, error) in json.loads(theirs.output).items():
                value, high = scale(figures[group]["value"]), scale(figures[group]["high"])
                apart = max(apart, abs(value - coefficient), abs((high - value) / z - error))
            ratios = (f"{median(turn[at].seconds / turn[0].seconds for turn in turns):.1f}x" for at in (1, 2))
            memory = f"{mine.megabytes:,.0f} ({theirs.megabytes:,.0f})"
            yield title, f"{size:,}", f"{mine.seconds:.2f}", *ratios, memory, f"{apart:.0e}"


if __name__ == "__main__":
    peers = ("As fast as the formula", "As fast as the lean script", "Peak MB (lean script)")
    print_table(("Outcome", "Rows", "Seconds", *peers, "Largest difference"), rows())
