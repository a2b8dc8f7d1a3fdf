"""Every check, declared once. Options, help, the app, reports, comparison and withholding all read it from here.

Nothing heavy is imported: a check's module is named, and loaded only if the check runs.
"""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from .metrics import (
    alternatives,
    checklists,
    counts,
    flips,
    models,
    periods,
    pools,
    population,
    regressions,
    rows,
    stages,
    studies,
)
from .metrics.metric import PERIODS, Metric, Reveals


class Holds(Enum):
    """What a dimension's figures say of people's outcomes."""

    TABLES = auto()
    """Outcomes by group, which add up across groups. Each metric says whose it reveals."""
    SUBSETS = auto()
    """Outcomes of parts of a random sample, which add up to nothing else in the audit."""
    NO_OUTCOMES = auto()


class Dimension(NamedTuple):
    """A part of the results. Each default is the cautious one."""

    name: str
    title: str = ""
    """Of its row in the scorecard, if it has one."""
    lead: str = ""
    """The metric shown in that row: its lowest figure, or its `highest`."""
    highest: bool = False
    needs: str = ""
    """Why that row is empty, where it is not for want of asking."""
    holds: Holds = Holds.TABLES
    counted: bool = False
    """Its figures come from the one count of every row, unless they are a model's."""
    uses_outcome: bool = True
    """Its figures mean something else once another outcome is named."""
    of_system: bool = True
    """It is evidence about the audited system, not an experiment or a claim."""
    layer: str = ""
    """The layer whose level its figures' items name."""
    unit: tuple[str, str] = ("person", "people")
    """What its figures' `n` counts."""
    regressed: bool = False
    """Its figures come from regressions on the rows, and their `model` names the column that is explained."""


class Check(NamedTuple):
    name: str
    title: str
    """As in 'Checking ...' and 'Skipped ...'."""
    dimension: Dimension
    module: str = ""
    """Has `check(context)`. Without one, its figures come from another check's module or from another command."""
    section: str = ""
    """The title of its tab and chapter, which `views/sections/NAME.py` draws, or else a plain table."""
    metrics: tuple[Metric, ...] = ()
    help: str = ""
    """With this, it is an option: `--with NAME`."""
    when: Callable[[Any], object] = lambda settings: True
    """Whether the settings call for it, if it is no option."""
    of_models: bool = False
    after: str = ""
    """The check whose section comes before its own, where that is not the one that runs before it."""
    findings: Mapping[str, Reveals] = {}
    """By code, those that reveal less or more than the figure that they are about."""
    per_decision: bool = False
    """Where several decisions are audited, its figures and its section are of each in turn."""
    takes_all_decisions: bool = False
    """Its module goes through them itself. Otherwise it is run once for each."""
    honours: tuple[str, ...] = ()
    """Which of `--person` and `--weight` its figures allow for. With the other it is skipped, and says so."""
    probabilities: bool = False
    """It also covers attributes that are given as probabilities. Otherwise the audit says that it does not."""


_PERSON, _BOTH = ("person",), ("person", "weight")
_LABELS = Dimension("bias", "Labels", "disparate_impact", needs="a label", counted=True)
_DECISIONS = Dimension("fairness", "Decisions", "impact_ratio", needs="a decision or a threshold", counted=True)
_CONTROLLED = Dimension(regressions.CONTROLLED, "Controls and prices", "odds_ratio", highest=True, regressed=True)
_PAY = Dimension(regressions.PAY, "Pay", "mean_pay_gap", highest=True, regressed=True)
_MITIGATION = Dimension("mitigation", "Mitigation", "bias_reduction", highest=True, of_system=False)


def _apart(name: str, title: str = "", lead: str = "", **declared: Any) -> Dimension:
    """A dimension that says nothing of outcomes, and does not depend on which one is named."""
    return Dimension(name, title, lead, holds=Holds.NO_OUTCOMES, uses_outcome=False, **declared)


def _harmless(*codes: str) -> dict[str, Reveals]:
    return dict.fromkeys(codes, Reveals.NOBODY)


# In the order in which they run.
# fmt: off
CHECKS: tuple[Check, ...] = (
    Check("ledger", "the row ledger", _apart("data", counted=True), "checks.ledger", "Rows", counts.LEDGER,
          after="checklists", honours=_BOTH, probabilities=True),
    Check("unmatched", "the rows with no partner", _apart("data", counted=True), "checks.unmatched", "",
          counts.UNMATCHED, when=lambda s: s.unmatched == "keep", honours=_BOTH, probabilities=True),
    Check("balance", "the balance", _apart("balance", "Balance", "imbalance_ratio", counted=True), "checks.balance",
          "Balance", (*counts.BALANCE, *population.METRICS), honours=_BOTH, probabilities=True),
    Check("labels", "the labels", _LABELS, "", "Labels", counts.LABELS, honours=_BOTH),
    Check("fairness", "fairness", _DECISIONS, "checks.fairness.check", "Fairness", counts.DECISIONS,
          findings=_harmless("skipped") | {"unknown_could_decide": Reveals.TABLE}, honours=_BOTH,
          probabilities=True, per_decision=True, takes_all_decisions=True),
    Check("stages", "the stages", _DECISIONS, "", "Stages", stages.METRICS, after="balance", honours=_BOTH,
          findings={"stage_skipped": Reveals.NOBODY, "uneven_withdrawal": Reveals.CONTRAST}),
    Check("cuts", "the ordered outcomes", _DECISIONS, "", "Ordered outcomes", honours=_BOTH),
    Check("paired", "the decisions against each other", _DECISIONS, "checks.paired", "Challengers", counts.PAIRED,
          when=lambda s: len(s.prediction) > 1, honours=_BOTH),
    Check("scores", "the scores", _DECISIONS, "checks.scores.check", "Scores", counts.SCORES, when=lambda s: s.score,
          findings=_harmless("too_few_scores"), honours=_PERSON, probabilities=True),
    Check("strata", "like with like", _DECISIONS, "", "Like with like", (*counts.LIKE_WITH_LIKE, *pools.METRICS),
          honours=_BOTH, per_decision=True),
    Check("controls", "controls, prices and pay", _CONTROLLED, "checks.regressions.check", "Controls",
          regressions.CONTROLS, when=lambda s: s.control or s.price or s.pay or (s.score and s.probabilities),
          honours=_BOTH, probabilities=True,
          findings=_harmless("control_repeats", "control_proxy", "control_entered", "control_code", "too_few_to_fit")),
    Check("prices", "the prices", _CONTROLLED, "", "Prices", regressions.AMOUNTS, honours=_BOTH),
    Check("pay", "pay", _PAY, "", "Pay", regressions.PAY_GAPS, honours=_BOTH,
          findings=_harmless("pay_not_given", "pay_per_person", "categories_not_judged")
          | {"variable_pay_access": Reveals.CONTRAST}),
    Check("directive", "the directive's figures", _PAY, "", "EU directive", honours=_BOTH),
    Check("ll144", "the Local Law 144 tables", _DECISIONS, "checks.ll144", "Local Law 144", counts.LL144,
          when=lambda s: s.ll144, after="periods", honours=_PERSON, per_decision=True,
          findings=_harmless("ll144_left_out", "ll144_assessments", "ll144_many_pools")),
    Check("periods", "the trends by period", Dimension("periods", counted=True, layer=PERIODS), "checks.periods",
          "Periods", periods.METRICS, when=lambda s: s.period, honours=_BOTH, per_decision=True),
    Check("consistency", "consistency", _LABELS, "checks.consistency", "", rows.CONSISTENCY,
          help="do similar people have the same label?", honours=_PERSON),
    Check("proxies", "proxies", _apart("proxies", "Proxies", "proxy_auc", highest=True), "checks.proxies.check",
          "Proxies", rows.PROXIES, help="do other columns give a protected attribute away?", honours=_PERSON),
    Check("slices", "hidden slices", Dimension("slices", "Hidden slices", holds=Holds.SUBSETS), "checks.slices.check",
          "Slices", rows.SLICES, help="is some combination of people treated worse?", honours=_PERSON,
          per_decision=True),
    Check("models", "the models", _DECISIONS, "models.check", "Models", models.PERFORMANCE,
          when=lambda s: s.has_model or any(map(s.wants, MODEL_CHECKS)), honours=_BOTH),
    Check("mitigation", "mitigation", _MITIGATION, "", "Mitigation", models.MITIGATION, of_models=True,
          help="six ways to lower a model's bias, and what each costs",
          findings=_harmless("mitigation_skipped", "mitigation_trivial", "mitigation_undefined", "mitigation_helps",
                             "refit_cutoff", "mitigation_within_noise")),
    Check("explanations", "explanations", Dimension("explanations", "Explanations", holds=Holds.SUBSETS), "",
          "Explanations", models.EXPLANATIONS, of_models=True,
          help="what a model rests on, and why it refuses wrongly"),
    Check("robustness", "robustness", Dimension("robustness", "Robustness", "robustness"), "", "Robustness",
          models.ROBUSTNESS, of_models=True, help="how easily small changes flip a model's decision"),
    Check("tradeoffs", "the trade-offs", _MITIGATION, "", "Trade-offs",
          findings=_harmless("mitigation_costs_robustness")),
    Check("flips", "changes of group", Dimension("flips", "Flips", "flip_share", highest=True), "", "Flips",
          flips.METRICS, of_models=True, help="does a model decide otherwise if only a person's group changes?",
          findings=flips.FINDINGS, honours=_BOTH),
    # The search varies the model, so its figures are no evidence about the audited system.
    Check("alternatives", "alternatives", Dimension("alternatives", "Alternatives", of_system=False), "",
          "Alternatives", alternatives.METRICS, of_models=True, findings=alternatives.FINDINGS,
          help="is there a less discriminatory model that is about as accurate?"),
    Check("cost", "cost", Dimension("cost", "Cost", holds=Holds.NO_OUTCOMES), "", "", models.COST, of_models=True,
          help="a model's CPU time, size, and estimated energy and CO2", honours=_BOTH),
    Check("study", "the study", Dimension("study", holds=Holds.NO_OUTCOMES, of_system=False, unit=("run", "runs")), "",
          "Imbalance study", studies.STUDY),
    Check("sources", "the sources", _apart("sources", of_system=False, unit=("article", "articles")), "",
          "News sources", studies.SOURCES),
    Check("checklists", "the checklists", _apart("checklist", of_system=False), "", "Checklists", checklists.METRICS),
)
# fmt: on

OPTIONAL = {check.name: check.help for check in CHECKS if check.help}
MODEL_CHECKS: tuple[str, ...] = tuple(check.name for check in CHECKS if check.of_models)
DIMENSIONS = {check.dimension.name: check.dimension for check in CHECKS}
METRICS = {metric.name: metric for check in CHECKS for metric in check.metrics}
FINDINGS = {code: reveals for check in CHECKS for code, reveals in check.findings.items()}


@cache
def sections() -> dict[str, Check]:
    """The checks that have a section, in reading order."""
    names = [check.name for check in CHECKS if not check.after]
    for check in CHECKS:
        if check.after:
            names.insert(names.index(check.after) + 1, check.name)
    ordered = sorted(CHECKS, key=lambda check: names.index(check.name))
    return {check.name: check for check in ordered if check.section}


def describe(name: str) -> Metric:
    """A metric by name. A history from a later release may hold one that this release does not know."""
    return METRICS.get(name) or Metric(name, name.replace("_", " "), "")


def dimension(name: str) -> Dimension:
    return DIMENSIONS.get(name) or Dimension(name)
