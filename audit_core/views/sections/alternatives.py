"""The search for a less discriminatory model: its answer, the frontier, who gains and loses, and every candidate."""

from collections import defaultdict
from collections.abc import Iterator

from ...metrics.alternatives import BASELINE, DIMENSION, FOUND, OWN, RATE_SLACK, TEST, TOLERATED_LOSS, TRIAL, VALIDATION
from ...result import Audit, Measurement
from ...result.formatting import show, show_interval
from ...text import counted
from ..types import Lines, Note, Row, Series, Table, View
from .grid import size
from .modelling import notes, value, with_interval

Figures = dict[tuple[str, str, str], Measurement]
"""One model's figures on one set of rows, by metric, attribute and group."""


def views(audit: Audit) -> Iterator[View]:
    yield from notes(audit, DIMENSION, "alternatives_skipped")
    for model in dict.fromkeys(figure.model for figure in audit.select(DIMENSION)):
        yield from _Search(audit, model).views()


def _whole(found: Figures, metric: str) -> Measurement | None:
    return found.get((metric, "", ""))


def _people(figure: Measurement | None) -> str:
    if not figure or figure.value is None:
        return value(figure)
    return show("count", figure.value * (figure.n or 0))


class _Search:
    def __init__(self, audit: Audit, model: str) -> None:
        self.audit, self.model = audit, model
        self.on: dict[str, dict[str, Figures]] = defaultdict(lambda: defaultdict(dict))
        for each in audit.select(DIMENSION, model=model):
            self.on[each.item][each.variant][each.metric, each.attribute, each.group] = each
        self.chosen = next((variant for variant in self.on[TEST] if variant not in (OWN, BASELINE)), "")
        self.gain = next(iter(audit.select(DIMENSION, model=model, metric="ratio_gain")), None)
        self.confirmed = any(notes(audit, DIMENSION, FOUND, model=model))
        gaps = (each for each in self.on[VALIDATION][BASELINE].values() if each.metric == "candidate_ratio")
        self.gaps = sorted(gaps, key=lambda gap: not self.gain or gap.attribute != self.gain.attribute)

    def views(self) -> Iterator[View]:
        said = notes(self.audit, DIMENSION, model=self.model)
        yield from (note for note in said if note.finding and note.finding.code != "alternatives_skipped")
        yield self._test_rows()
        if self.chosen:
            yield self._groups()
        for gap in self.gaps:
            yield from self._frontier(gap)
        full, rough = ([variant for variant in self.on[item] if variant != BASELINE] for item in (VALIDATION, TRIAL))
        unused = self.audit.fact("never used", self.model)
        note = (
            f"Rows: {self.audit.fact('search rows', self.model)}. Each candidate has one cut-off for everybody, and "
            f"none uses {unused or 'a protected column'}. Where tied scores keep it over {RATE_SLACK * 100:g} point "
            "from the baseline's approval rate, it is neither chosen nor on a frontier."
        )
        yield self._table("Candidates fitted in full, on the validation rows", VALIDATION, [BASELINE, *full], note)
        if rough:
            note = "A trial has fewer trees, so compare these only with each other. A full fit of one might do better."
            yield self._table("Candidates dropped after a rough trial", TRIAL, rough, note)

    def _name(self, variant: str) -> str:
        if variant in (OWN, BASELINE):
            return {OWN: "Your model", BASELINE: "Baseline"}[variant]
        number = _whole(self.on[VALIDATION].get(variant) or self.on[TRIAL].get(variant, {}), "candidate_number")
        state = "" if variant != self.chosen else " (confirmed)" if self.confirmed else " (not confirmed)"
        return f"{value(number)}: {variant}{state}"

    def _ratio(self, item: str, variant: str, gap: Measurement) -> Measurement | None:
        return self.on[item][variant].get(("candidate_ratio", gap.attribute, gap.group))

    def _table(
        self, title: str, item: str, variants: list[str], note: str, gaps: list[Measurement] | None = None
    ) -> Table:
        gaps, rows = gaps or self.gaps, []
        for variant in variants:
            auc, approved = (_whole(self.on[item][variant], name) for name in ("candidate_auc", "candidate_approval"))
            shown = (*(self._ratio(item, variant, gap) for gap in gaps), auc, approved)
            rows.append(Row((self._name(variant), *map(value, shown)), tuple(filter(None, shown))))
        ratios = (f"ratio of {self.audit.words.people(gap.attribute, gap.group)}" for gap in gaps)
        return Table(title, ("model", *ratios, "AUC", "approval rate"), tuple(rows), note=note)

    def _test_rows(self) -> Table:
        words = self.audit.words
        pairs = (
            f"{words.people(g.attribute, g.group)} to {words.other(g.attribute, g.against)}"
            for g in self.gaps
            if g.against
        )
        note = f"Impact ratios: {against}. " if (against := "; ".join(pairs)) else ""
        if OWN in self.on[TEST]:
            note += "The baseline is your model, refitted on the candidates' rows."
            note += " Yours may have seen the test rows." * (not self.audit.settings.train)
        else:
            note += f"The baseline is {self.model} as it was trained."
        if self.gain:
            change = _whole(self.on[TEST][self.chosen], "auc_change")
            note += (
                f" Against the baseline, the candidate's gain in the ratio is {with_interval(self.gain)}, and its "
                f"change in AUC is {with_interval(change)}. A loss of {TOLERATED_LOSS} is tolerated. "
                "Cut-offs were set on the validation rows, so approval rates can differ a little here."
            )
        rows = _whole(self.on[TEST][BASELINE], "candidate_auc")
        count = f"{size(rows)} " if rows and rows.n else ""
        return self._table(f"Alternatives to {self.model}, on {count}test rows", TEST, list(self.on[TEST]), note)

    def _groups(self) -> Table:
        before, after, rows = self.on[TEST][BASELINE], self.on[TEST][self.chosen], []
        for metric, attribute, group in after:
            if metric != "would_gain":
                continue
            old, new = (each.get(("candidate_approval", attribute, group)) for each in (before, after))
            change, gain, lose = (
                after.get((x, attribute, group)) for x in ("approval_change", "would_gain", "would_lose")
            )
            name = f"{attribute} {group}" if group else "Everyone"
            interval = show_interval(change) if change else ""
            cells = (name, value(old), value(new), value(change), interval, _people(gain), _people(lose))
            rows.append(Row(cells, tuple(filter(None, (change, gain, lose, new, old)))))
        number = self._name(self.chosen).partition(":")[0]
        return Table(
            f"Who gains and loses under candidate {number}",
            ("group", "baseline", "candidate", "change", "interval", "gain", "lose"),
            tuple(rows),
            note="Approval rates on the test rows, and how many people would gain and lose the favourable decision.",
        )

    def _frontier(self, gap: Measurement) -> Iterator[View]:
        full, mark = self.on[VALIDATION], ("on_frontier", gap.attribute, "")
        points = {
            variant: (ratio.value, auc.value)
            for variant, found in full.items()
            if (ratio := self._ratio(VALIDATION, variant, gap)) and (auc := _whole(found, "candidate_auc"))
            if ratio.value is not None and auc.value is not None
        }
        if BASELINE not in points:
            why = "withheld, as it could give away a very small group" if gap.withheld else "undefined"
            yield Note(f"The frontier by {gap.attribute} is {why}.", faint=True)
            return
        best = sorted((variant for variant in points if mark in full[variant]), key=lambda each: -points[each][1])
        # Far weaker ones would squeeze those that matter into one line.
        near = [each for each, (_, auc) in points.items() if auc >= points[BASELINE][1] - 3 * TOLERATED_LOSS]
        kinds = {
            "baseline": [BASELINE],
            "frontier": [each for each in best if each != self.chosen and each in near],
            "others": [each for each in near if each not in (BASELINE, self.chosen, *best)],
            "confirmed" if self.confirmed else "tested, not confirmed": [self.chosen] * (self.chosen in points),
        }
        series = (
            Series(
                name,
                tuple(points[each][1] for each in some),
                tuple(points[each][0] for each in some),
                tuple(self._name(each) + ", on the frontier" * (each in best) for each in some),
            )
            for name, some in kinds.items()
            if some
        )
        limit = points[BASELINE][1] - TOLERATED_LOSS
        yield Lines(
            f"AUC against impact ratio by {gap.attribute}, on the validation rows",
            tuple(series),
            "candidate_auc",
            f"impact ratio of {self.audit.words.people(gap.attribute, gap.group)}",
            joined=False,
            marks=(limit,),
            note=f"The lowest AUC that is tolerated is {limit:.3f}."
            + f" Not drawn: {counted(far := len(points) - len(near), 'much weaker candidate')}." * bool(far),
        )
        note = (
            "No other candidate is both more accurate and fairer than these. The best of many looks better than it is."
        )
        yield self._table(f"The frontier by {gap.attribute}", VALIDATION, [BASELINE, *best], note, [gap])
