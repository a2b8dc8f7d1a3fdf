"""Signatures, date stamps and an outlet's own name, which would set it apart whatever it reported."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LEAST_ARTICLES = 3
SENTENCE_SHARE = 0.05
"""A sentence in this share of an outlet's articles, across events, says nothing about any one event."""
EDGE_SHARE = 0.5
"""Words that open or close this share of an outlet's texts are a signature, even without punctuation."""

_BREAK = re.compile(r"(?<=[.!?。])\s+|\s[-–—«»·•]+\s|[|\n()\[\]]")
_WORD = re.compile(r"[^\W\d_]+")
_DOMAIN = re.compile(r"(?:https?://)?(?:\w{2,3}\.(?=[\w-]{3,}\.))?([\w-]+)(?:\.[a-z]{2,})+/?")


class Article(NamedTuple):
    outlet: str
    event: str
    fields: tuple[str, ...]


class Cleaned(NamedTuple):
    texts: list[str]
    dropped: dict[str, list[str]]
    """Each outlet's boilerplate, the commonest first."""


def clean(articles: Sequence[Article]) -> Cleaned:
    """Each article as one text. What is boilerplate in one outlet goes from all, to treat them alike."""
    by_outlet = defaultdict(list)
    for position, article in enumerate(articles):
        by_outlet[article.outlet].append(position)
    split = [[_sentences(field) for field in article.fields] for article in articles]
    dropped = {
        outlet: _repeated([(articles[p].event, {key for field in split[p] for key in field}) for p in own])
        for outlet, own in by_outlet.items()
    }
    repeated = {key for keys in dropped.values() for key in keys}
    words = [
        [" ".join(text for key, text in field.items() if key not in repeated).split() for field in fields]
        for fields in split
    ]
    for field in zip(*words, strict=True):
        for outlet, own in by_outlet.items():
            dropped[outlet] += _trim_edges(field, own)
    names = _names(by_outlet)
    # An article with nothing else in it is all that the outlet said, so it stays.
    texts = [
        names.sub(" ", "\n".join(" ".join(field) for field in fields)).strip() or "\n".join(article.fields)
        for fields, article in zip(words, articles, strict=True)
    ]
    return Cleaned(texts, dropped)


def _sentences(text: str) -> dict[str, str]:
    """The parts of a text by their letters alone, so that a line with a changing date is one line."""
    parts = {" ".join(_WORD.findall(part.casefold())): part for part in _BREAK.split(text)}
    parts.pop("", None)
    return parts


def _repeated(articles: list[tuple[str, set[str]]]) -> list[str]:
    """The sentences that one outlet uses whatever the event."""
    covered = len({event for event, _ in articles})
    least = max(LEAST_ARTICLES, len(articles) * (SENTENCE_SHARE if covered > 1 else EDGE_SHARE))
    uses = Counter(key for _, keys in articles for key in keys)
    events: dict[str, set[str]] = {key: set() for key, times in uses.items() if times >= least}
    for event, keys in articles:
        for key in keys & events.keys():
            events[key].add(event)
    found = (key for key, seen in events.items() if len(seen) >= min(3, covered))
    return sorted(found, key=lambda key: (-uses[key], key))


def _trim_edges(texts: Sequence[list[str]], own: list[int]) -> list[str]:
    """Remove from every text the words that open or close most of one outlet's, and return them."""
    found = []
    for step in (1, -1):
        edge = _shared_start([texts[position][::step] for position in own if texts[position]])[::step]
        if edge:
            found.append(" ".join(edge))
            place = slice(len(edge)) if step == 1 else slice(-len(edge), None)
            for words in texts:
                if words[place] == edge:
                    del words[place]
    return found


def _shared_start(texts: list[list[str]]) -> list[str]:
    least = max(2 * LEAST_ARTICLES - 1, EDGE_SHARE * len(texts))
    start: list[str] = []
    while following := Counter(words[len(start)] for words in texts if len(words) > len(start) + 1):
        word = min(following, key=lambda word: (-following[word], word))
        if following[word] < least:
            break
        texts = [words for words in texts if words[len(start) : len(start) + 1] == [word]]
        start.append(word)
    return start


def _names(outlets: Iterable[str]) -> re.Pattern[str]:
    """Matches any outlet's name; for www.example.com, also 'example'."""
    names = {outlet.casefold() for outlet in outlets}
    names |= {domain[1] for name in names if (domain := _DOMAIN.fullmatch(name))}
    longest_first = sorted((name for name in names if len(name) > 1), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})\b", re.IGNORECASE)
