"""What outcomes, columns and groups are called in sentences: the auditor's words, or else the data's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..settings import Settings
from ..text import MISSING, fold, fold_name, joined, listed, names_a_birth, parse_number
from .groups import Parts

SLICE_NAME = "slice name"
"""The fact that gives a slice's conditions in the auditor's words, where those differ from the data's."""
_YES = {"yes", "y", "1", "true", "t"}
_PARTICIPLE = re.compile(r"[a-z]{2,}[a-df-z]ed|repaid|paid|chosen|let go")
_SAYS_LITTLE = _YES | {"no", "n", "false", "none", "na", "n/a", "other", "others", "unknown", "high", "low", "medium"}
_COMPARISON = re.compile(r"(Less|More|Greater|Under|Over|Below|Above|Up to|Between|At least)\b.*\d")
_DECLINED = re.compile(r"(declined?|prefer not|i (do not|don.t|choose not|prefer not)|not (disclosed|stated|given))\b")
_BAND = re.compile(r"(?P<low>-?[\d.]+) to <(?P<high>-?[\d.]+)|<(?P<under>-?[\d.]+)|>=(?P<over>-?[\d.]+)")


class Words:
    def __init__(self, settings: Settings, intersections: Mapping[tuple[str, str], Parts] | None = None) -> None:
        self._settings, self._intersections = settings, intersections or {}
        # A saved name is text again, and `Q3: sex:2=Female` has several readings. Only the right one is looked up.
        columns = (each for name in settings.column_name for each in (*name.rivals, name))
        groups = (each for name in settings.group_name for each in (*name.rivals, name))
        self._columns = {fold_name(each.column): each.words for each in columns}
        self._groups = {(fold_name(each.column), fold(each.group)): each.words for each in groups}

        if settings.age_on and "age" not in {fold_name(each.column) for each in settings.protected}:
            born = [by.column for by in (*settings.protected, *settings.within) if by.cuts and names_a_birth(by.column)]
            if len(born) == 1:
                self._columns.setdefault(fold_name(born[0]), "age")

    def at(self, step: str) -> "Words":
        """With the outcome of one stage or cut."""
        settings = self._settings.at_step(step)
        return self if settings is self._settings else Words(settings, self._intersections)

    def stage(self, variant: str) -> str:
        """The name of a stage, and nothing for any other variant."""
        return self.column(variant) if self._settings.stage and variant in self._settings.steps else ""

    def where(self, variant: str, level: str) -> str:
        """As in 'at Offer in Sales'."""
        stage, factor = self.stage(variant), self._settings.factor
        return " ".join(filter(None, (stage and f"at {stage}", level and f"in {self.people(factor, level)}")))

    @property
    def renames(self) -> bool:
        return bool(self._columns or self._groups)

    def _parts(self, attribute: str, group: str = "") -> Parts:
        return self._intersections.get((attribute, group), ((attribute, group),))

    def column(self, name: str) -> str:
        """Of a column or an attribute, which may be a pair."""
        return joined([self._columns.get(fold_name(part), part) for part, _ in self._parts(name)])

    def group(self, attribute: str, group: str) -> str:
        """As in a table that names the attribute."""
        return group and joined([self._group(*part) for part in self._parts(attribute, group)])

    def _group(self, attribute: str, group: str) -> str:
        return self._groups.get((fold_name(attribute), fold(group)), group)

    def groups(self, attribute: str, groups: Iterable[str], most: int = 5) -> str:
        """As in a sentence that has named the attribute."""
        return listed((f"'{self.group(attribute, group)}'" for group in groups), most)

    def people(self, attribute: str, group: str) -> str:
        """As in a sentence: 'Female', but 'age under 25'."""
        return joined([self._people(*part, False) for part in self._parts(attribute, group)])

    def other(self, attribute: str, group: str) -> str:
        """The second group of a finding. Only a band, as in '25 and over', does without its attribute."""
        return joined([self._people(*part, bool(_BAND.fullmatch(group))) for part in self._parts(attribute, group)])

    def _people(self, attribute: str, group: str, again: bool) -> str:
        name, column = self._group(attribute, group), self.column(attribute)
        if name != group:
            # A name such as '2' or 'other' says as little as the code did.
            return f"{column} {name}" if parse_number(name) is not None or fold(name) in _SAYS_LITTLE else name
        if group == MISSING:
            return f"{column} not known"
        if band := _BAND.fullmatch(group):
            form = "under {under}" if band["under"] else "{over} and over" if band["over"] else "{low} to under {high}"
            name = form.format(**band.groupdict())
        elif _COMPARISON.match(group):
            name = group[0].lower() + group[1:]
        speaks_for_itself = len(group) > 2 and not re.search(r"\d", group) and fold(group) not in _SAYS_LITTLE
        if _DECLINED.match(fold(group)):
            return f"{column} “{group}”"
        return name if speaks_for_itself or (again and len(group) > 2) else f"{column} {name}"

    def decider(self, model: str) -> str:
        """A column of decisions or a model: 'the tree model', but 'credit.txt'."""
        if model in self._settings.prediction:
            return f"'{self.column(model)}'"
        return model if "." in model or "model" in model.casefold() else f"the {model} model"

    @property
    def outcome(self) -> list[str]:
        """The values of the named outcome. A code that was read as 1.0 is 1."""
        return [value if parse_number(value) is None else fold(value) for value in self._settings.outcome]

    def decided(self, named: bool = True) -> str:
        """What the named decision, or its opposite, does to someone: 'approved', 'rated high risk'."""
        settings = self._settings
        own = settings.outcome_name or self._participle(settings.prediction) or self._at_the_end()
        if named and own:
            return own
        if not named and (settings.opposite_name or own):
            return settings.opposite_name or f"not {own}"
        return f"given the {self._direction(named)} decision"

    def _at_the_end(self) -> str:
        """What the named outcome is, where the shape of the decision says so."""
        settings = self._settings
        if not settings.helps:
            return ""
        if settings.stage:
            last = self.stage(settings.steps[-1])
            return fold(last) if _PARTICIPLE.fullmatch(fold(last)) else "selected"
        return (
            f"given {settings.classes[0]}" if settings.classes else "selected" * bool(settings.top or settings.selected)
        )

    def labelled(self, named: bool = True) -> str:
        """What the named label, or its opposite, says of someone: 'repaid', 'reoffended'."""
        own = self._settings.label_name or self._participle((self._settings.label,))
        if not own:
            return f"had the {self._direction(named)} outcome"
        if named:
            return own
        return f"had not {own}" if _PARTICIPLE.fullmatch(own.partition(" ")[0]) else f"not {own}"

    def error(self, ratio: str) -> str:
        """What happens to people at the rate behind a ratio of errors, or of their complements."""
        named, opposite = self.decided(), self.decided(named=False)
        return {
            "fpr_ratio": f"wrongly {named}",
            "fnr_ratio": f"wrongly {opposite}",
            "tpr_ratio": f"rightly {named}",
            "tnr_ratio": f"rightly {opposite}",
            "fdr_ratio": f"when {named}, wrongly so",
            "precision_ratio": f"when {named}, rightly so",
        }[ratio]

    def _direction(self, named: bool) -> str:
        return "favourable" if named == self._settings.helps else "adverse"

    def _participle(self, columns: tuple[str, ...]) -> str:
        """A value such as 'approved' says what happened, and so does 'yes' in a column of that name."""
        values = set(map(fold, self._settings.outcome))
        said = {fold(self.column(column)) for column in columns} if values <= _YES else values
        return said.pop() if len(said) == 1 and all(map(_PARTICIPLE.fullmatch, said)) else ""


def with_refusal_named(settings: Settings, opposite: str) -> Settings:
    """Lenders speak of refusals throughout, so 'denied' stands for 'not approved' where the data has such a word."""
    is_wanted = settings.control and settings.helps and len(settings.prediction) == 1 and not settings.classes
    is_plain = not (settings.other or settings.opposite_name) and _PARTICIPLE.fullmatch(fold(opposite))
    return replace(settings, opposite_name=fold(opposite)) if is_wanted and is_plain else settings
