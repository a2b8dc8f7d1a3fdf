"""Settings that change no figure: the auditor's own words for outcomes, columns and groups."""

from dataclasses import fields
from typing import Any

from .option import option, option_group
from .specs import ColumnName, GroupName


@option_group
class WordOptions:
    outcome_name: str = option("", "What the named decision does to someone, such as 'rated high risk'.", "WORDS")
    opposite_name: str = option("", "The same for the opposite decision, such as 'refused'.", "WORDS")
    label_name: str = option("", "What the named label says of someone, such as 'reoffended'.", "WORDS")
    column_name: tuple[ColumnName, ...] = option((), "What to call a column. Repeatable.", "COL=WORDS", spec=ColumnName)
    group_name: tuple[GroupName, ...] = option(
        (),
        "What to call a group or level, such as a code (`--group-name SEX:2=Female`). Repeatable.",
        "COL:V=WORDS",
        spec=GroupName,
    )


WITHOUT_WORDS: dict[str, Any] = {each.name: each.default for each in fields(WordOptions)}
