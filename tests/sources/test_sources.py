import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from audit_core import Settings, audit_sources, sources
from audit_core.errors import InputError
from audit_core.sources.boilerplate import Article, clean
from audit_core.views.sections import section
from audit_core.views.types import HeatMap
from support import public

PLAIN = dict.fromkeys(("North", "South", "East", "West"), "plain")


def audit(frame, **options):
    return audit_sources(frame, **{"outlet": "outlet", "event": "event", "text": "body"} | options)


def flagged(found):
    return {each.group for each in found.select(metric="divergence", verdict="flagged")}


def said(found, code):
    return " ".join(each.message for each in found.findings if each.code == code)


@pytest.mark.parametrize(("style", "told"), [("spin", "same story"), ("other", "another story")])
def test_a_planted_outlet_is_flagged_and_wording_is_told_from_another_story(news, style, told):
    frame = news(PLAIN | {"Stray": style})
    found = audit(frame, keep_style=style == "spin")
    assert flagged(found) == {"Stray"}
    assert found.get("divergence", group="Stray").verdict == "flagged"
    assert found.get("divergence", group="North").verdict == "clear"
    assert told in said(found, "outlet_diverges")
    terms = [each.item for each in found.select(metric="distinctive_term", group="Stray")]
    assert len(terms) == 8
    assert not frame[frame.outlet != "Stray"].body.str.contains("|".join(terms)).any()
    assert not any(word in each.message for each in found.findings for word in ("false", "bias", "misinform"))
    assert len({each.key for each in found.measurements}) == len(found.measurements)


def test_shuffled_outlets_flag_nobody(news):
    frame = news(PLAIN | {"Stray": "other"}, {"North": 3, "South": 60})
    for seed in range(8):
        assert not flagged(audit(frame.assign(outlet=np.random.default_rng(seed).permutation(frame.outlet))))


@pytest.mark.parametrize("sizes", [{}, {"Stray": 150}, {"North": 1, "South": 1, "East": 1, "Stray": 1}])
def test_one_stray_outlet_does_not_make_the_rest_look_divergent(news, sizes):
    others = ("North", "South", "East") if len(sizes) > 1 else ("North", "South")
    frame = news(dict.fromkeys(others, "plain") | {"Stray": "other"}, sizes, events=8, length=60)
    assert flagged(audit(frame)) == {"Stray"}


def test_a_divergence_in_one_event_is_found_there(news):
    frame, stray = news(PLAIN, events=8), news(PLAIN | {"West": "other"}, events=8)
    found = audit(pd.concat([frame[frame.event != "event 0"], stray[stray.event == "event 0"]]))
    assert [(m.group, m.item) for m in found.select(metric="divergence", verdict="flagged")] == [("West", "event 0")]


def test_two_camps_have_no_odd_one_out_and_no_comfort(news):
    for styles in ({"North": "plain", "South": "other"}, PLAIN | {"East": "other", "West": "other"}):
        found = audit(news(styles))
        assert {each.verdict for each in found.select(metric="divergence", item="")} == {"warning"}


def test_a_small_outlet_is_less_similar_but_not_divergent(news):
    found = audit(news(PLAIN | {"Tiny": "plain"}, dict.fromkeys(PLAIN, 60) | {"Tiny": 2}))
    assert found.get("similarity", group="North & Tiny").value < 0.75
    assert found.get("similarity", group="North & South").value > 0.85
    assert found.get("divergence", group="Tiny").value < 0.1
    assert found.get("articles", group="Tiny").value == 6
    assert not flagged(found)


@pytest.mark.parametrize(
    "signed",
    [
        "{text}. Filed by the harbour desk on {n} May. Subscribe to our newsletter today!",
        "Harbour Desk Dispatch {text} subscribe to our weekly newsletter today",
        "{text} | West",
    ],
)
def test_a_signature_changes_nothing(news, signed):
    frame = news(PLAIN)
    bodies = [signed.format(text=r.body, n=r.Index) if r.outlet == "West" else r.body for r in frame.itertuples()]
    found = audit(frame.assign(body=bodies))
    assert found.measurements == audit(frame).measurements
    assert found.facts["boilerplate:West"]


def test_a_sentence_repeated_within_one_story_is_not_boilerplate():
    openings = ["Talks", "Rain", "Votes", "Fire", "Trains", "Prices"]
    articles = [Article("A", "flood", (f"{word} today. The dam was opened. See {word}",)) for word in openings]
    articles += [Article("A", "vote", (f"{word} elsewhere or {word}",)) for word in openings]
    assert all("The dam was opened" in text for text in clean(articles).texts[:6])


def test_similarity_is_the_cosine_of_pooled_tfidf_vectors(news):
    frame = news(PLAIN | {"Stray": "spin"}, {"North": 4})
    vectors = pd.DataFrame(TfidfVectorizer(sublinear_tf=True).fit_transform(frame.body).toarray())
    pools = vectors.groupby([frame.event, frame.outlet]).sum()
    found = audit(frame)
    for event, pair in (("event 0", ["North", "Stray"]), ("event 2", ["East", "West"])):
        expected = cosine_similarity(pools.loc[event].loc[pair])[0, 1]
        assert found.get("similarity", group=" & ".join(pair), item=event).value == pytest.approx(expected)
    maps = [view for view in section(found, "sources").views if isinstance(view, HeatMap)]
    assert len(maps) == 4
    assert maps[3].values[4][0] == pytest.approx(expected)


def test_row_order_spelling_copies_and_blanks_change_no_figure(news):
    frame = news(PLAIN)
    untidy = frame.copy()
    untidy.loc[0, "outlet"] = " NORTH "
    extra = pd.DataFrame([(None, "event 0", "words"), ("North", "event 0", " ")], columns=frame.columns)
    found = audit(pd.concat([untidy, extra, frame[:3]]).sample(frac=1, random_state=0))
    assert found.select("sources") == audit(frame).select("sources")
    excluded = {each.item: each.value for each in found.select(metric="rows_excluded")}
    assert excluded == {"": 5, "repeated text": 3, "no outlet": 1, "no text": 1}


def test_outlets_that_fill_other_fields_or_cover_other_events_are_reported(news):
    frame = news(PLAIN | {"Alone": "plain"})
    frame["title"] = frame.body.str[:15].where(frame.outlet != "West")
    frame.loc[frame.outlet == "Alone", "event"] = "its own"
    found = audit(frame, text=["title", "body"])
    assert "'title' is often or always empty for West" in said(found, "text_fields_differ")
    assert found.get("divergence", group="Alone").verdict == "undefined"
    assert section(found, "sources").views


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.assign(outlet="North"), {}, "Only one outlet"),
        (lambda f: f.assign(body=""), {}, "No row has"),
        (lambda f: f.assign(body=range(len(f))), {}, "no words"),
        (lambda f: f.assign(event=f.outlet), {}, "No event is covered by two"),
        (lambda f: f.assign(outlet=f.body), {}, "limit is 100"),
        (lambda f: f, {"text": []}, "No text column"),
        (lambda f: f, {"text": "bdy"}, "Did you mean 'body'"),
        (lambda f: f, {"text": "event"}, "two roles"),
        (lambda f: f, {"encoder": "absent.vec"}, "no vectors file"),
        (lambda f: f, {"encoder": "models/mistyped"}, "hub:models/mistyped"),
    ],
)
def test_bad_input_is_refused(news, change, options, message):
    with pytest.raises(InputError, match=message):
        audit(change(news(PLAIN)), **options)


def test_ruwa_has_its_documented_shape_and_signatures():
    path = public("RUWA_01.08.23.csv.zip")
    found = sources.run(Settings(data=(str(path),), outlet="Site", event="Event", text=("title", "desc")))
    assert found.get("rows_read").value == 16_545
    assert len(found.select(metric="similarity", item="")) == 36
    assert sum(each.value == 0 for each in found.select(metric="articles")) == 4
    assert "ukrinform" in found.facts["boilerplate:ukrinform.net"]
    assert "rt.com" in said(found, "text_fields_differ")
    assert not {"censor", "ukrinform", "view"} & {each.item for each in found.select(metric="distinctive_term")}
