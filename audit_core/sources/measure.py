"""From articles to the figures of the news-source audit."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations, compress
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from ..errors import InputError
from ..progress import Progress
from ..result import FLAGGED, UNDEFINED, Entry, Fact, Measurement, joined
from ..settings import Settings
from ..text import printable
from . import encoders, findings
from .articles import MOST_ARTICLES, Corpus, check_comparable
from .boilerplate import Article, clean
from .divergence import Distances, Overall, compare
from .standing import Standing, standings, tested
from .style import Styles
from .terms import Usage, WordCounts, count_words, distinctive, story_overlap

figure = partial(Measurement, "sources")
Places = dict[tuple[str, str], list[tuple[Usage, int]]]
"""For an outlet and an event, or an outlet and "" for all: its position in each event's use of terms."""


def measure(corpus: Corpus, settings: Settings, progress: Progress) -> Iterator[Entry]:
    progress("Loading the encoder", None)
    encode = encoders.load(settings.encoder)
    progress("Dropping boilerplate", None)
    texts, boilerplate = clean(corpus.articles)
    words = count_words(texts)
    vectors = normalize(encode(texts, words, progress))
    known = np.asarray(abs(vectors).sum(axis=1)).ravel() > 0
    if not known.any():
        raise InputError("The encoder knows no word of these texts.", "Use one made for their language.")
    articles = list(compress(corpus.articles, known))
    check_comparable(articles)

    yield Fact("encoder", settings.encoder)
    for outlet, phrases in boilerplate.items():
        if phrases:
            yield Fact("boilerplate", "; ".join(printable(each[:60]) for each in phrases[:5]), outlet)
    yield from _rows(len(articles), corpus.left_out + Counter({"no known word": int((~known).sum())}))
    yield from _coverage(articles)
    filled = _filled(articles, corpus.fields)
    yield from filled
    yield from findings.fields_differ(filled)
    words = WordCounts(words.counts[known], words.terms)
    yield from _compare(articles, vectors[known], words, filled, settings, progress)


def _rows(used: int, left_out: Counter[str]) -> Iterator[Entry]:
    read = used + left_out.total()
    for metric, rows in (("rows_read", read), ("rows_used", used), ("rows_excluded", left_out.total())):
        yield Measurement("data", metric=metric, value=rows)
    for reason, rows in sorted(left_out.items()):
        yield Measurement("data", item=reason, metric="rows_excluded", value=rows)
    if read == MOST_ARTICLES:
        yield Fact("sample", f"At most {MOST_ARTICLES:,} rows are read, drawn at random.")
    yield from findings.left_out(left_out, read)


def _coverage(articles: list[Article]) -> Iterator[Measurement]:
    counts = Counter((article.outlet, event) for article in articles for event in ("", article.event))
    events = sorted({event for _, event in counts})
    for outlet in sorted({outlet for outlet, _ in counts}):
        for event in events:
            yield figure(group=outlet, item=event, metric="articles", value=counts[outlet, event])


def _filled(articles: list[Article], fields: tuple[str, ...]) -> list[Measurement]:
    totals = Counter(article.outlet for article in articles)
    filled = Counter((each.outlet, field) for each in articles for field in compress(fields, each.fields))
    return [
        figure(group=outlet, item=field, metric="field_filled", value=filled[outlet, field] / total, n=total)
        for outlet, total in totals.items()
        for field in fields
    ]


def _compare(
    articles: list[Article],
    vectors: Any,
    words: WordCounts,
    filled: list[Measurement],
    settings: Settings,
    progress: Progress,
) -> Iterator[Entry]:
    outlets = sorted({article.outlet for article in articles})
    codes = np.searchsorted(np.array(outlets, dtype=object), [article.outlet for article in articles])
    events, numbers = np.unique(np.array([article.event for article in articles], dtype=object), return_inverse=True)
    step = partial(progress, "Measuring styles", None)
    styles = None if settings.keep_style else Styles(vectors, codes, numbers, step)
    usable = styles.known if styles else np.ones((len(outlets), len(outlets)), dtype=bool)
    used = words.counts.sign()
    everywhere = np.asarray(used.sum(axis=0)).ravel()

    overall, with_style, compared = Overall(len(outlets)), Overall(len(outlets)), np.zeros(len(outlets), dtype=int)
    in_events: list[Standing] = []
    places: Places = defaultdict(list)
    done = 0
    for number, event in enumerate(events):
        rows = np.flatnonzero(numbers == number)
        progress("Comparing outlets", done / len(articles))
        done += len(rows)
        present, local, sizes = np.unique(codes[rows], return_inverse=True, return_counts=True)
        if len(present) < 2:
            continue
        names = [outlets[code] for code in present]
        found = compare(vectors[rows], local, np.random.default_rng([settings.seed, number]))
        if styles:
            with_style.add(found, present)
            found = styles.removed(found, number, present)
        overall.add(found, present)
        compared[present] += sizes
        yield from _similarities(found, names, sizes, event)
        in_events += standings(found, names, sizes, event, usable[np.ix_(present, present)])
        usage = Usage(used[rows], local, everywhere)
        for position, name in enumerate(names):
            places[name, event].append((usage, position))
            places[name, ""].append((usage, position))

    found = overall.comparison()
    yield from _similarities(found, outlets, compared, "")
    in_all = tested(list(standings(found, outlets, compared, "", usable)))
    leads = []
    for standing in in_all + tested(in_events):
        where = places[standing.outlet, standing.event]
        is_lead = standing.verdict == FLAGGED
        overlap = story_overlap(where) if is_lead or not standing.event else None
        terms = distinctive(where, words.terms) if is_lead or not standing.event else []
        yield from _standing(standing, overlap, terms)
        if is_lead:
            leads.append(findings.FlaggedOutlet(standing, overlap, [term for term, _ in terms]))
    yield from findings.leads(leads, filled)
    yield from findings.others(in_all, outlets, settings.keep_style)
    if styles:
        whole = tested(list(standings(with_style.comparison(), outlets, compared, "")))
        yield from _styles(whole, in_all, places, words)
    for outlet in compress(outlets, compared == 0):
        yield figure(group=outlet, metric="divergence", n=0, verdict=UNDEFINED)


def _styles(whole: list[Standing], accounts: list[Standing], places: Places, words: WordCounts) -> Iterator[Entry]:
    """What was left out as style is still shown, since a constant slant goes with it."""
    for each, account in zip(whole, accounts, strict=True):
        yield figure(group=each.outlet, metric="divergence_with_style", value=each.divergence, n=each.articles)
        if each.verdict == FLAGGED and account.verdict != FLAGGED:
            terms = distinctive(places[each.outlet, ""], words.terms)
            yield findings.own_style(each, [term for term, _ in terms])
    yield from findings.style_unknown([each.outlet for each in accounts if each.may_be_style])


def _similarities(found: Distances, outlets: list[str], articles: Any, event: str) -> Iterator[Measurement]:
    for one, other in combinations(range(len(outlets)), 2):
        if found.weight[one, other]:
            yield figure(
                group=joined((outlets[one], outlets[other])),
                item=event,
                metric="similarity",
                value=float(found.similarity[one, other]),
                n=int(articles[one] + articles[other]),
            )


def _standing(standing: Standing, overlap: float | None, terms: list[tuple[str, int]]) -> Iterator[Entry]:
    about = partial(figure, group=standing.outlet, item=standing.event, n=standing.articles)
    yield about(metric="divergence", value=standing.divergence, verdict=standing.verdict)
    yield about(metric="divergence_by_chance", value=standing.chance)
    yield about(metric="divergence_large", value=standing.large)
    yield about(metric="divergence_p", value=standing.p_value)
    if overlap is not None:
        yield about(metric="story_overlap", value=overlap)
    if not standing.event:
        for term, uses in terms:
            yield about(item=term, metric="distinctive_term", value=uses)
