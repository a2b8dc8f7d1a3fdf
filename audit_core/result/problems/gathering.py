"""Which findings belong together."""

from collections.abc import Iterator

from ...metrics.counts import MIN_REFERENCE
from ...metrics.outcome_kinds import DECISIONS
from ...metrics.regressions import DIMENSIONS
from ...registry import describe
from ...stats.interaction import interaction
from ...stats.rates import Rate, critical
from ..contrasts import rate_behind
from ..groups import folded
from ..measurement import Finding, Measurement
from ..results import Results
from ..verdicts import SERIOUS, severity
from .figures import affected
from .problem import TREATMENT, Problem, ProblemSubject, key_of, subject_of
from .wording import described

SHORT, OVER = 0.9, 1.25
"""An intersection stands alone under this share of the rate that is explained, or over this multiple of the harm."""

_USED = "used"
"""In place of a dimension: that a model rests on an attribute, where changing only that is shown to matter."""

Gathered = dict[ProblemSubject, list[int]]


def gather(results: Results) -> tuple[Problem, ...]:
    findings = results.findings
    by_subject: Gathered = {}
    flipped = {(f.model, f.attribute) for f in findings if f.dimension == "flips" and f.verdict in SERIOUS}
    for at, finding in enumerate(findings):
        if finding.verdict in SERIOUS and not (_is_of_evenness(finding) and results.is_pair(finding.attribute)):
            subject = subject_of(results, finding.key)
            if finding.code == "protected_feature_used" and (finding.model, finding.item) in flipped:
                subject = ProblemSubject(_USED, folded(results.parts(finding.item)))
            by_subject.setdefault(subject, []).append(at)
    keys = {subject: key_of(findings[own[0]]) for subject, own in by_subject.items()}
    hosts = dict(_hosts(results, by_subject))
    problems = []
    for subject in (subject for subject in by_subject if subject not in hosts):
        own = by_subject[subject]
        guests = [at for guest, host in hosts.items() if host == subject for at in by_subject[guest]]
        first = findings[own[0]]
        unheard = _unheard(results, first.attribute, by_subject) if _is_of_evenness(first) else []
        if not _is_of_evenness(first) or unheard or first.code == "one_group":
            # The sort is stable, so a group's own finding leads unless a subgroup's has a worse verdict.
            ordered = sorted((*own, *sorted(guests)), key=lambda at: severity(findings[at].verdict))
            problems.append(described(results, keys[subject], subject, ordered, unheard))
    return tuple(sorted(problems, key=lambda problem: _rank(results, problem)))


def _is_of_evenness(finding: Finding) -> bool:
    return finding.dimension == "balance" and not finding.group


def _rank(results: Results, problem: Problem) -> tuple[object, ...]:
    """By verdict, then by the people affected. What the system decided comes before labels and stand-ins."""
    lead = results.findings[problem.findings[0]]
    stand_in, decided = results.is_stand_in(lead.model), lead.dimension == DECISIONS.dimension and bool(lead.group)
    return severity(problem.verdict), stand_in, not decided, -problem.people, problem.findings[0]


def _unheard(results: Results, attribute: str, found: Gathered) -> list[Measurement]:
    """The sizes of the known groups that are absent, or too small for anything to be found about them."""
    heard = {subject.parts for subject in found if subject.dimension in ("", *DIMENSIONS)}
    return [
        size
        for size in results.select("balance", variant="", attribute=attribute, metric="count")
        if (size.value or 0) < MIN_REFERENCE and not results.unknown_parts(attribute, size.group)
        if folded(((attribute, size.group),)) not in heard
    ]


def _hosts(results: Results, found: Gathered) -> Iterator[tuple[ProblemSubject, ProblemSubject]]:
    """Each subject that joins another, with that other."""
    findings = results.findings
    groups = [subject for subject in found if not subject.dimension and len(subject.parts) == 1]
    weight = {group: (severity(findings[found[group][0]].verdict), -affected(results, findings[found[group][0]]))
              for group in groups}  # fmt: skip
    tests = sum(len(own) for subject, own in found.items() if not subject.dimension and len(subject.parts) > 1)
    for subject, own in found.items():
        lead = findings[own[0]]
        if subject.dimension == _USED:
            yield subject, subject._replace(dimension="flips")
        elif lead.dimension == "slices":
            part = folded(((lead.attribute, results.fact("slice of", lead.group, lead.attribute)),))
            if (host := ProblemSubject("", part)) in weight:
                yield subject, host
        elif lead.dimension == "balance" and len(subject.parts) > 1:
            wholes = (subject._replace(parts=(part,)) for part in subject.parts)
            yield from [(subject, whole) for whole in wholes if whole in found][:1]
        elif lead.dimension in TREATMENT and not lead.group and lead.code.startswith("more_"):
            # It sums up the groups of a table that are too many to name.
            names = {name for name, _ in subject.parts}
            if hosts := [group for group in groups if group.parts[0][0] in names]:
                yield subject, min(hosts, key=weight.__getitem__)
        elif not subject.dimension and len(subject.parts) > 1:
            hosts = [host for part in subject.parts if (host := ProblemSubject("", (part,))) in weight]
            if hosts and not any(_is_unexplained(results, findings[at], tests, found) for at in own):
                # A part that the comparator shares does not account for the gap.
                shared = folded(results.parts(lead.attribute, lead.against))
                yield subject, min(hosts, key=lambda host: (weight[host][0], host.parts[0] in shared, weight[host]))


def _is_unexplained(results: Results, finding: Finding, tests: int, found: Gathered) -> bool:
    """Whether an intersection is significantly and notably worse off than its two parts explain."""
    if not describe(finding.metric).contrast or finding.item:
        return False
    place, helps = finding.place, results.settings.helps
    parts = results.parts(finding.attribute, finding.group)

    def rate(attribute: str, group: str) -> Rate | None:
        return rate_behind(results.find, place.at(attribute=attribute, group=group), helps)

    name = parts[0][0]
    groups = next(each.groups for each in results.attributes if each.name == name)
    everyone = rate("", "") or Rate.pooled(filter(None, (rate(name, group) for group in groups)))
    rates = [rate(place.attribute, place.group), *(rate(*part) for part in parts), everyone]
    known, other = [each for each in rates if each], rate(place.attribute, finding.against)
    if len(known) < len(rates) or not other:
        return False
    if (known[0].value or 0) > (other.value or 0):
        known = [each.opposite for each in known]
    tested, own = interaction(*known), known[0].value or 0
    for part, whole in zip(parts, known[1:], strict=False):
        # To fare hardly worse than a part that has the same gap is to be explained by it.
        alike = (results.findings[at] for at in found.get(ProblemSubject("", folded((part,))), ()))
        if not _is_notable(own, whole.value or 0) and any(each.code == finding.code for each in alike):
            return False
    if not tested or tested.z > -critical(1 - (1 - results.settings.confidence) / tests):
        return False
    return _is_notable(own, tested.expected)


def _is_notable(rate: float, expected: float) -> bool:
    """Of rates where higher is better."""
    return rate < SHORT * expected or 1 - rate > OVER * (1 - expected)
