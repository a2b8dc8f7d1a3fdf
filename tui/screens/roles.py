"""Giving a column a role, such as the decision or the like-with-like factor."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from rich.text import Text

from audit_core.counting.hiring_suggestions import job_family
from audit_core.counting.names import names_a_weight
from audit_core.counting.suggestions import is_birth_date, protected_columns, ranked_for
from audit_core.settings import Settings, editing
from audit_core.settings.auditing import NOBODY
from audit_core.settings.kinds import HIRING, PAY, AuditKind
from audit_core.settings.specs import UNITS, GroupBy, Headcount, Period, said

from ..session import Session
from ..widgets.dialogs import Ask, Choose, ChooseMany
from ..widgets.menu import Choice, ticked_label
from ..widgets.text import plain
from .base import BaseApp
from .counted import TickList
from .groups import CUTS_HELP
from .outcome import Outcomes
from .settings import SETTINGS, help_for

ROLES = {
    "prediction": "what the system decided",
    "label": "what really happened",
    "score": "a number that the system gives",
    "target": "the true number that the score estimates",
    "within": "compare within a factor, such as the job",
    "period": "follow a date column",
    "count": "if a row stands for several people",
    "selected": "how many of them were selected",
    "ranking": "the list, if there are several",
    "person": "an identifier that repeats, if there is one",
    "weight": "if rows have sampling weights",
}
CHALLENGERS_HELP = "Each is audited too, and set against the first decision person by person."


def suggestion(text: str) -> Text:
    return Text.assemble(plain(f"{text}?", "yellow"), ("  enter checks it", "dim"))


def columns_of(session: Session, role: str) -> list[str]:
    given = getattr(session.settings, role, "")
    named = (editing.column_of(each, session.columns) for each in (given if isinstance(given, tuple) else [given]))
    return list(filter(None, named))


def taken_columns(session: Session, role: str) -> set[str]:
    """Those that have another role. The list of a ranking may have any other too."""
    others = () if role == "ranking" else (each for each in (*ROLES, "stage") if each not in (role, "ranking"))
    return {column for other in others for column in columns_of(session, other)}


def free_columns(session: Session, role: str) -> set[str]:
    return set(session.columns) - taken_columns(session, role) - set(columns_of(session, "protected"))


def column_choices(session: Session, role: str, left_out: Collection[str]) -> list[Choice]:
    """The likeliest for a role first, and last those that may be protected."""
    protected = {*columns_of(session, "protected"), *protected_columns(session.profile)}
    names = [each.name for each in ranked_for(role, session.profile)] or list(session.columns)
    names.sort(key=lambda name: name in protected)
    return [Choice(name, name, session.described(name)) for name in names if name not in left_out]


class Factors(TickList):
    """Closes with the ticked columns."""

    def __init__(self, offered: Sequence[Choice], ticked: Sequence[str]) -> None:
        super().__init__(f"{SETTINGS['within'].label}: {ROLES['within']}", "Several are crossed.")
        self.offered, self.ticked = sorted(offered, key=lambda each: each.value not in ticked), list(ticked)

    def answer(self) -> list[str]:
        return self.ticked

    def draw(self) -> None:
        self.menu.show(
            each._replace(label=ticked_label(each.value in self.ticked, each.label)) for each in self.offered
        )
        self.say(f"Groups are compared within each {' and '.join(self.ticked)}." if self.ticked else "")


class RoleRows:
    """`given` is told of each role once it has been answered."""

    def __init__(self, app: BaseApp, kind: AuditKind, given: Callable[[str], object]) -> None:
        self.app, self.session, self.kind, self.given = app, app.session, kind, given

    @property
    def settings(self) -> Settings:
        return self.session.settings

    def wording(self, role: str) -> tuple[str, str]:
        return self.kind.wording.get(role) or (SETTINGS[role].label, ROLES[role])

    @property
    def suggested_factor(self) -> str:
        found = job_family(self.session.profile) if self.kind in (HIRING, PAY) and not self.settings.within else ""
        return found if found in free_columns(self.session, "within") else ""

    def row(self, role: str) -> Choice:
        label, meaning = self.wording(role)
        given = {"within": self.settings.factor, "prediction": next(iter(self.settings.prediction), "")}
        column = given.get(role, getattr(self.settings, role))
        preview = Outcomes(self.app).preview(column) if role in ("label", "prediction") else ""
        detail = Text.assemble(plain(said(column)), "  ", (preview, "cyan")) if column else meaning
        if role == "within" and (factor := self.suggested_factor):
            detail = suggestion(factor)
        return Choice(role, label, detail, help_for(role), partial(self._ask, role))

    def challengers(self) -> Choice:
        later = plain(", ".join(self.settings.prediction[1:])) or "other decisions about the same people"
        return Choice("challengers", "Challengers", later, CHALLENGERS_HELP, self._ask_challengers)

    def factor_cuts(self) -> Iterator[Choice]:
        numbers = {each.name for each in self.session.profile if each.kind == "number"}
        for factor in self.settings.within:
            if factor.cuts or editing.column_of(factor, self.session.columns) in numbers:
                label, cuts = f"  Cut {factor.column} at", factor.listed_cuts or factor.kind
                detail = plain(cuts) if cuts else "as its values suggest"
                yield Choice(factor.column + ":", label, detail, CUTS_HELP, partial(self._ask_cuts, factor))

    def _ask_cuts(self, factor: GroupBy) -> None:
        def keep(cut: GroupBy) -> None:
            self.app.change(within=[cut if each == factor else each for each in self.settings.within])

        cuts, divided = factor.listed_cuts or factor.kind, partial(editing.divided, factor.column)
        self.app.ask(Ask(f"Cut {factor.column} at", cuts, CUTS_HELP, divided), keep)

    def _ask(self, role: str) -> None:
        if role == "within":
            self._ask_factors()
            return
        ranked_as = "pay" if role == "score" and self.kind is PAY else role
        offered = column_choices(self.session, ranked_as, taken_columns(self.session, role))
        current = next(iter(columns_of(self.session, role)), "")
        unset = [Choice("", "(none)")] if current else []
        if role == "person":
            current = current or self.settings.person
            unset = [Choice("", "(default)", "found by its name"), Choice(NOBODY, "(none)", "each row is a person")]
        self.app.ask(Choose(": ".join(self.wording(role)), unset + offered, current), partial(self._give, role))

    def _ask_factors(self) -> None:
        def keep(chosen: Sequence[str]) -> None:
            self.app.revise(editing.with_factors(self.settings, chosen, self.session.columns))
            self.given("within")

        now = columns_of(self.session, "within")
        births = {each.name for each in self.session.profile if is_birth_date(each)}.difference(now)
        offered = column_choices(self.session, "within", taken_columns(self.session, "within") | births)
        self.app.ask(Factors(offered, now or list(filter(None, [self.suggested_factor]))), keep)

    def _ask_challengers(self) -> None:
        def keep(chosen: Sequence[str]) -> None:
            self.app.change(prediction=(first, *chosen))
            Outcomes(self.app).ask()

        first, *later = columns_of(self.session, "prediction") or self.settings.prediction
        left_out = {first, *set(self.session.columns) - free_columns(self.session, "prediction")}
        offered = column_choices(self.session, "prediction", left_out)
        self.app.ask(ChooseMany(f"Compare with {first}", offered, later, CHALLENGERS_HELP), keep)

    def _give(self, role: str, column: str) -> None:
        if role == "count" and names_a_weight(column):
            self._ask_if_weights(column)
            return
        settings = editing.with_role(self.settings, role, column, self.session.columns)
        is_amount = role == "score" and bool(column and self.kind.favourable) and not settings.outcome
        self.app.revise(settings.updated({"favourable": self.kind.favourable}) if is_amount else settings)
        self.given(role)
        if role in ("prediction", "label", "score") and not is_amount:
            Outcomes(self.app).ask(score_changed=role == "score")
        elif role == "period" and column:
            units = [Choice(Period(column, unit), f"By {unit}") for unit in UNITS]
            self.app.ask(Choose("Over time", units), lambda period: self.app.change(period=period))

    def _ask_if_weights(self, column: str) -> None:
        def keep(role: str) -> None:
            count = Headcount(column, confirmed=True) if role == "count" else None
            self.app.change(count=count, weight=self.settings.weight if count else column)

        meanings = [Choice("weight", "Sampling weights"), Choice("count", "Numbers of people, each of them observed")]
        self.app.ask(Choose(f"What does {column} hold?", meanings), keep)
