"""Repeating a saved audit."""

from dataclasses import replace

import pytest
from lending import loans

import audit_core
from audit_core import checklists
from audit_core.comparison.verify import verify
from audit_core.errors import InputError
from audit_core.history import History
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.views.verification import views
from support import command, printed

EVEN = {"a": (700, 1000), "b": (690, 1000), "c": (350, 500)}
SKEWED = {"a": (705, 1000), "b": (480, 1000), "c": (340, 500)}


def test_verify_passes_then_names_an_edited_figure_and_changed_data(audit, tmp_path):
    result = checklists.assess("agqc", {"bias": "yes"}, audit(SKEWED))
    History(path := tmp_path / "h.csv").save(result)
    assert printed("verify", path)["checked"] == len(result.measurements)
    ratio = repr(result.get("impact_ratio", attribute="g", group="b").value).encode()
    path.write_bytes(path.read_bytes().replace(ratio, ratio[:11]))
    assert verify(History(path).latest()).agrees
    path.write_bytes(path.read_bytes().replace(ratio[:11], b"0.95"))
    done = command("verify", path)
    assert done.returncode == 1 and "impact ratio for g b" in done.stdout and "0.95" in done.stdout
    with (tmp_path / "0.csv").open("a", encoding="utf-8") as data:
        data.write("\n")
    assert [problem.code for problem in verify(result).problems] == ["hash_differs"]


def test_verify_finds_moved_data_and_asks_for_lost_data(audit, tmp_path):
    result = audit(EVEN)
    (folder := tmp_path / "elsewhere").mkdir()
    moved = (tmp_path / "0.csv").rename(folder / "0.csv")
    with pytest.raises(InputError, match="--data"):
        verify(result)
    assert verify(result, folder).agrees and verify(result, data=moved).agrees
    from_database = replace(result.settings, data=("postgresql://u@db.invalid/x",), table="loans")
    assert verify(replace(result, settings=from_database), data=moved).agrees


@pytest.mark.parametrize(
    "options",
    [{"data": "local[2]"}, {"data": "postgresql://u@db.invalid/x"}, {"data": __file__, "encoder": "hub:owner/name"}],
)
def test_verify_never_contacts_what_a_history_names(options, monkeypatch):
    monkeypatch.setattr("audit_core.runner.run", lambda *_, **__: pytest.fail("the audit was started"))
    with pytest.raises(InputError, match="does not contact"):
        verify(Audit(Settings().updated(options)))


def test_verify_wants_a_pickle_trusted_again(audit, tmp_path):
    import pickle

    (model := tmp_path / "model.pkl").write_bytes(pickle.dumps(None))
    result = audit(EVEN, label="y")
    with pytest.raises(InputError, match="--trust-model"):
        verify(replace(result, settings=replace(result.settings, model=(str(model),))))


def test_many_differences_leave_the_verdict_and_the_hash_on_the_screen(audit, tmp_path):
    result = audit(EVEN, label="y")
    audit(SKEWED)
    found = verify(result, data=tmp_path / "1.csv")
    *notes, table = views(found)
    assert len(notes) < 10 and "NOT verified" in notes[0].text and "SHA-256" in notes[1].text
    assert len(table.rows) == 20 and f"And {len(found.differences) - 20} more" in table.note


def unrevised(result, **changes):
    """As it was saved before audits recorded their rules."""
    return replace(result, provenance=tuple(each for each in result.provenance if each.name != "rules"), **changes)


def test_an_audit_of_earlier_rules_keeps_its_ages_verdicts_and_words(saved):
    path = saved("age,p,n\n20,1,2000\n20,0,18000\n70,1,100\n70,0,700\n999,1,23\n999,0,77\n")
    result = audit_core.audit(path, protected="age:60", prediction="p", adverse=1, count="n", known=999)
    harm = result.get("adverse_ratio", attribute="age", group=">=60")
    assert (round(harm.value, 2), harm.n, harm.verdict) == (1.37, 900, "inconclusive")
    passed = harm.at(group="", against="", metric="impact_ratio").finding("within_band", "clear", "In other words.")
    then = {
        "settings": replace(result.settings, known=()),
        "measurements": tuple(each.at(verdict="clear") if each == harm else each for each in result.measurements),
        "findings": tuple(passed if each.code == "unsettled" else each for each in result.findings),
    }
    assert verify(unrevised(result, **then)).agrees
    assert [verify(replace(result, **{name: value})).agrees for name, value in then.items()] == [False] * 3


def test_an_audit_of_earlier_rules_warned_of_the_group_that_lacks_fewer_outcomes(saved):
    path = saved("g,p,n\nA,1,600\nA,0,400\nA,,800\nB,1,500\nB,0,400\n")
    result = audit_core.audit(path, protected="g", prediction="p", favourable=1, count="n")
    then = tuple(each._replace(group="B", against="A") if each.group == "A" else each for each in result.findings)
    assert verify(unrevised(result, findings=then)).agrees
    assert not verify(replace(result, findings=then)).agrees


def test_an_audit_of_earlier_rules_need_not_have_corrected_gaps(saved):
    path = saved(loans().to_csv(index=False))
    result = audit_core.audit(path, probabilities="race=pa,pb,pc", price="price", control="x")
    plain = tuple(each for each in result.measurements if not each.metric.startswith("corrected"))
    assert verify(unrevised(result, measurements=plain)).agrees
    assert not verify(replace(result, measurements=plain)).agrees
