"""Columns: who is compared, on what outcome, and what else to look at."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from audit_core.counting.names import names_a_weight
from audit_core.counting.suggestions import protected_columns, ranked_for
from audit_core.settings import Settings, editing, naming
from audit_core.settings.auditing import NOBODY
from audit_core.settings.specs import UNITS, GroupBy, Headcount, Period

from ..widgets.dialogs import Ask, Choose, ChooseMany
from ..widgets.menu import Choice, Menu, ticked_label
from ..widgets.text import plain
from .base import Pane
from .groups import CUTS_HELP, GroupsDialog
from .outcome import Outcomes
from .settings import SETTINGS, SettingRows, help_for
from .words import WORDS_HELP, ask_words, words_given

ROLES = {
    "prediction": "what the system decided",
    "label": "what really happened",
    "score": "a number that the system gives",
    "target": "the true number that the score estimates",
    "within": "compare within a factor, such as the job",
    "period": "follow a date column",
    "count": "if a row stands for several people",
    "person": "an identifier that repeats, if there is one",
    "weight": "if rows have sampling weights",
}
OPTIONS = ("checks", "ll144", "ll144_drop_small", "date_order", "missing", "known", "exclude", "impact_band",
           "error_band", "confidence", "seed")  # fmt: skip
ADD_HELP = "Suggestions go by names and values, and can miss a column. Add any other that matters."
CHALLENGERS_HELP = "Each is audited too, and set against the first decision person by person."
OUTCOME_HELP = "Whether a value helps or harms the person is never guessed. Enter lets you say."
RUN_HELP = "Every row is counted. With no decision, label or score, only the balance of the groups is measured."
ATTRIBUTE_HELP = (
    "Space ticks or unticks it. Enter shows its groups: cut a number into bands, join values, or choose the "
    "reference. Suggestions follow Article 21 of the EU Charter."
)


class ProtectedRow(NamedTuple):
    column: str


class ColumnsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "run the audit"),
        Binding("space", "tick", "tick"),
        Binding("w", "words", "your words"),
        Binding("c", "screen.command", "command", show=False, tooltip="Show the command for these settings"),
    ]
    DEFAULT_CSS = "ColumnsPane > Menu { margin-top: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.menu = Menu()
        self._seen: object = None
        self._listed: dict[str, str] = {}
        """The attributes on show, each with its ground. One that is unticked stays in its place."""

    def compose(self) -> ComposeResult:
        yield self.menu
        yield self.menu.help_line.set_classes("aside")

    @property
    def settings(self) -> Settings:
        return self.session.settings

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.app)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return isinstance(self.menu.value, ProtectedRow) if action == "tick" else bool(self.session.table)

    def draw(self) -> None:
        column_values = self.session.column_values
        if not column_values:
            reason = self.app.opener.why_closed or ("" if self.settings.data else "No data is open yet.")
            choose = Choice("open", "Choose the data", action=partial(self.app.go, "data"))
            self.menu.show([Choice(None, reason), choose] if reason else [])
            return
        fresh = self._seen is not column_values
        if fresh:
            self._seen, self._listed = column_values, {}
            self.outcomes.count()
        self._listed |= {name: ground.name for name, ground in protected_columns(column_values.profile).items()}
        for column in editing.protected_by_column(self.settings, self.session.columns):
            self._listed.setdefault(column, "")
        self.menu.show(self._rows(), ("run" if self.settings.outcome else "prediction") if fresh else None)

    def _rows(self) -> Iterator[Choice]:
        settings, row = self.settings, SettingRows(self.app).row
        yield Choice(None, SETTINGS["protected"].label, "protected attributes: check the ticks")
        yield from map(self._attribute, self._listed)
        yield Choice("add", "    Add a column", "", ADD_HELP, partial(self._ask_column, "add"))
        yield Choice(None, "On what outcome")
        yield from map(self._role, ("prediction", "label", "score"))
        if settings.score and not settings.prediction:
            yield row("threshold", unset="none: scores are compared, not decisions")
        if settings.label or settings.prediction or settings.score:
            ask = partial(self.outcomes.ask, always=True)
            yield Choice("outcome", "Helps or harms", self.outcomes.summary(), OUTCOME_HELP, ask)
        yield Choice("run", plain("Run the audit", "bold cyan"), "", RUN_HELP, self.action_run)
        yield Choice(None, "Optional")
        yield Choice("words", "Your own words", words_given(settings), WORDS_HELP, partial(ask_words, self.app))
        if settings.prediction:
            later = plain(", ".join(settings.prediction[1:])) or "other decisions about the same people"
            yield Choice("challengers", "Challengers", later, CHALLENGERS_HELP, self._ask_challengers)
        yield self._role("within")
        yield from self._factor_cuts()
        yield from map(self._role, ("period", "count", "person", "weight"))
        if settings.score:
            yield self._role("target")
        hidden = {"ll144_drop_small": not settings.ll144, "date_order": not settings.period}
        yield from (row(field) for field in OPTIONS if not hidden.get(field))

    def _attribute(self, column: str) -> Choice:
        settings = self.settings
        typed = editing.protected_by_column(settings, self.session.columns).get(column)
        made = [f"cut at {typed.listed_cuts}"] if typed and typed.cuts else []
        made += [typed.kind] if typed and typed.kind else []
        made += dict.fromkeys(join.name for join in editing.joins_of(settings, column))
        made += [f"{each.group} is {each.words}" for each in naming.group_names(settings, column)]
        if reference := editing.reference_of(settings, column):
            made.append(f"reference {reference}")
        name = self._listed[column]
        said = name in ("", column.casefold())
        ground = plain("" if said else f"{name}{':' if typed else '?'} ", "cyan")
        detail = plain(", ".join(made)) if made else plain(self.session.described(column), "dim")
        label, show_groups = ticked_label(bool(typed), column), partial(self._open_attribute, column)
        return Choice(ProtectedRow(column), label, Text.assemble(ground, detail), ATTRIBUTE_HELP, show_groups)

    def _role(self, role: str) -> Choice:
        label, meaning = SETTINGS[role].label, ROLES[role]
        given = {"within": self.settings.factor, "prediction": next(iter(self.settings.prediction), "")}
        column = given.get(role, getattr(self.settings, role))
        preview = self.outcomes.preview(column) if role in ("label", "prediction") else ""
        detail = Text.assemble(plain(str(column)), "  ", (preview, "cyan")) if column else meaning
        return Choice(role, label, detail, help_for(role), partial(self._ask_column, role))

    def _factor_cuts(self) -> Iterator[Choice]:
        numbers = {each.name for each in self.session.profile if each.kind == "number"}
        for factor in self.settings.within:
            if editing.column_of(factor, self.session.columns) in numbers:
                label, cuts = f"  Cut {factor.column} at", factor.listed_cuts or factor.kind
                yield Choice(
                    factor.column + ":",
                    label,
                    plain(cuts) if cuts else "as its values suggest",
                    CUTS_HELP,
                    partial(self._ask_cuts, factor),
                )

    def _ask_cuts(self, factor: GroupBy) -> None:
        def keep(cut: GroupBy) -> None:
            self.app.change(within=[cut if each == factor else each for each in self.settings.within])

        cuts, divided = factor.listed_cuts or factor.kind, partial(editing.divided, factor.column)
        self.app.ask(Ask(f"Cut {factor.column} at", cuts, CUTS_HELP, divided), keep)

    def _columns_of(self, role: str) -> list[str]:
        given = getattr(self.settings, role, "")
        named = (
            editing.column_of(each, self.session.columns) for each in (given if isinstance(given, tuple) else [given])
        )
        return list(filter(None, named))

    def _ask_column(self, role: str) -> None:
        settings, columns = self.settings, self.session.columns
        current = next(iter(self._columns_of(role)), "")
        taken = {column for other in ROLES if other != role for column in self._columns_of(other)}
        protected = editing.protected_by_column(settings, columns)
        names = [each.name for each in ranked_for(role, self.session.profile)] or list(columns)
        names.sort(key=lambda name: name in protected or name in self._listed)
        offered = [Choice(name, name, self.session.described(name)) for name in names if name not in taken]
        title = f"{SETTINGS[role].label}: {ROLES[role]}" if role in ROLES else "Add a protected attribute"
        if role == "add":
            dialog = Choose(title, [each for each in offered if each.value not in protected])
            self.app.ask(dialog, self._add)
        elif role == "within":
            factors = ChooseMany(title, offered, self._columns_of(role), "Several are crossed.")
            self.app.ask(factors, lambda chosen: self.app.revise(editing.with_factors(settings, chosen, columns)))
        else:
            unset = [Choice("", "(none)")] if current else []
            if role == "person":
                current = current or settings.person
                unset = [Choice("", "(default)", "found by its name"), Choice(NOBODY, "(none)", "each row is a person")]
            self.app.ask(Choose(title, unset + offered, current), partial(self._give_role, role))

    def _ask_challengers(self) -> None:
        def keep(chosen: Sequence[str]) -> None:
            self.app.change(prediction=(first, *chosen))
            self.outcomes.ask()

        first, *later = self._columns_of("prediction") or self.settings.prediction
        taken = {column for role in ROLES for column in self._columns_of(role) if column not in later}
        taken |= set(editing.protected_by_column(self.settings, self.session.columns))
        names = [each.name for each in ranked_for("prediction", self.session.profile)] or self.session.columns
        offered = [Choice(name, name, self.session.described(name)) for name in names if name not in taken]
        self.app.ask(ChooseMany(f"Compare with {first}", offered, later, CHALLENGERS_HELP), keep)

    def _add(self, column: str) -> None:
        self.app.revise(editing.toggled(self.settings, self.session.columns, column))
        self.menu.select(ProtectedRow(column))

    def _give_role(self, role: str, column: str) -> None:
        if role == "count" and names_a_weight(column):
            self._ask_if_weights(column)
            return
        self.app.revise(editing.with_role(self.settings, role, column, self.session.columns))
        if role in ("prediction", "label", "score"):
            self.menu.select("label" if role == "prediction" and not self.settings.label else "run")
            self.outcomes.ask(score_changed=role == "score")
        elif role == "period" and column:
            units = [Choice(Period(column, unit), f"By {unit}") for unit in UNITS]
            self.app.ask(Choose("Over time", units), lambda period: self.app.change(period=period))

    def _ask_if_weights(self, column: str) -> None:
        def keep(role: str) -> None:
            count = Headcount(column, confirmed=True) if role == "count" else None
            self.app.change(count=count, weight=self.settings.weight if count else column)

        meanings = [Choice("weight", "Sampling weights"), Choice("count", "Numbers of people, each of them observed")]
        self.app.ask(Choose(f"What does {column} hold?", meanings), keep)

    def _open_attribute(self, column: str) -> None:
        if column not in editing.protected_by_column(self.settings, self.session.columns):
            self._add(column)
        self.app.push_screen(GroupsDialog(column))

    def action_words(self) -> None:
        ask_words(self.app)

    def action_tick(self) -> None:
        self._add(self.menu.value.column)

    def action_run(self) -> None:
        if self.settings.protected:
            self.app.opener.need(lambda: self.outcomes.ask(then=self.app.run_audit))
        else:
            self.menu.action_first()
            self.app.tell("Tick or add at least one protected attribute first.")
