from threading import current_thread, main_thread

import joblib
import pandas as pd
from driving import drive
from sklearn.linear_model import LogisticRegression

from audit_core.history import History, SavedAudit
from audit_core.models.survey import tally, with_vote
from audit_core.result import Audit
from audit_core.settings import Settings

RUN, CASES, EXPORT = (("end", *["up"] * steps, "enter") for steps in (2, 1, 0))


def test_from_a_run_to_a_vote_and_an_export(loans, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans.rename(columns={"income": "pay [/yr"}).to_csv("loans.csv", index=False)

    async def scenario(user):
        await user.press("5", *RUN)
        assert user.app.place() == "results/overview"
        await user.press(*["right"] * list(user.app.main.steps.panes["results"].tabs.titles).index("models"))
        assert "How well each model decides" in user.reads()
        await user.press("5")
        assert "It uses protected columns: sex" in user.reads()
        await user.press(*CASES, "enter")
        assert "Shapley values Local surrogate Counterfactual" in user.reads()
        assert "pay [/yr" in user.reads()
        await user.press("u", "enter", "u", "down", "enter", "n", "a", "end", "enter", "escape", "escape")
        await user.press(*EXPORT, "end", "enter", "enter", "enter")

    drive(scenario, tmp_path / "h.csv", Settings().updated(options | {"data": "loans.csv"}))
    votes = +tally(History(tmp_path / "h.csv").audits())
    assert votes == {("understandable", "surrogate"): 1, ("acceptable", "counterfactual"): 1}
    assert len(pd.read_csv("tree-reweighing.csv")) == len(loans)


def test_earlier_votes_are_counted_in_a_job_that_parses_no_audit_whole(loans_file, options, tmp_path, monkeypatch):
    earlier = Audit(kind="study")
    for _ in range(41):
        earlier = with_vote(earlier, "understandable", "surrogate")
    History(tmp_path / "h.csv").save(earlier)
    threads, excerpt = set(), SavedAudit.with_metrics
    monkeypatch.setattr(SavedAudit, "with_metrics", lambda *given: threads.add(current_thread()) or excerpt(*given))

    async def scenario(user):
        await user.press("5", *RUN, "5", *CASES, "enter")
        assert "Local surrogate 41 0" in user.reads()
        await user.press("u", "down", "enter")
        assert "Local surrogate 42 0" in user.reads()
        assert "records" not in vars(user.app.session.history.listing()[0])

    drive(scenario, tmp_path / "h.csv", Settings().updated(options | {"data": str(loans_file)}), size=(120, 50))
    assert threads and main_thread() not in threads


def test_a_pickle_is_loaded_only_after_a_yes_and_a_resumed_audit_asks_again(loans_file, options, own_model, tmp_path):
    joblib.dump(own_model(LogisticRegression()), path := tmp_path / "own.pkl")

    async def first(user):
        await user.press("5", *CASES)
        assert "can run any code" in user.reads()
        await user.press("enter")
        assert "Refused cases" not in user.reads()
        await user.press(*CASES, "down", "enter")
        assert "own.pkl refuses" in user.reads()

    async def resumed(user):
        await user.press("5", *RUN)
        assert "can run any code" in user.reads()

    drive(first, tmp_path / "h.csv", Settings().updated(options | {"data": loans_file, "model": path}))
    drive(resumed, tmp_path / "h.csv", resume=True)


def test_a_typed_command_runs_and_a_resumed_audit_asks_before_it_does(loans_file, options, tmp_path):
    mark = tmp_path / "ran"
    command = f"""awk 'NR > 1 {{ print NR % 2 ? "repaid" : "lost"; print > "{mark}" }}'"""

    async def first(user):
        await user.press("5", "down", "down", "enter", "end", "up", "enter")
        await user.type(command)
        await user.press("enter", "escape", *RUN)
        assert user.app.place() == "results/overview"
        await user.press(*["right"] * list(user.app.main.steps.panes["results"].tabs.titles).index("models"))
        assert "How well each model decides" in user.reads()

    async def resumed(user):
        await user.press("r")
        assert "name a program to run" in user.reads()
        await user.press("enter", "5", *CASES)
        assert "Run this command?" in user.reads()
        assert not mark.exists()
        await user.press("down", "enter")
        assert "command refuses" in user.reads()

    drive(first, tmp_path / "h.csv", Settings().updated(options | {"data": loans_file}))
    mark.unlink()
    drive(resumed, tmp_path / "h.csv", resume=True)
