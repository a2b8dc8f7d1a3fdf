"""A checklist, as read from YAML and as recorded with an audit."""

from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..errors import InputError, suggest
from ..files import read_yaml
from ..registry import METRICS
from ..result import VERDICTS, Audit, Checklist, Link, Question
from ..text import fold

BUILT_IN = ("dataset", "system", "agqc")
MAX_QUESTIONS = 1_000


def load(name_or_path: str | Path) -> Checklist:
    """A built-in checklist by name, or any checklist from its YAML file."""
    name = str(name_or_path).strip().lower()
    if name in BUILT_IN:
        return _built_in(name)
    path = Path(name_or_path).expanduser()
    if not path.suffix and not path.exists():
        raise InputError(
            f"There is no checklist named '{name_or_path}'.",
            remedy=f"{suggest(name, BUILT_IN)} The path of a YAML file works too.",
        )
    return _read(path)


@cache
def _built_in(name: str) -> Checklist:
    import audit_checklists

    return _read(Path(audit_checklists.__file__).with_name(f"{name}.yaml"))


def _read(path: Path) -> Checklist:
    content = read_yaml(path)
    try:
        top = _mapping(content, "the file", ("name", "title", "version", "credit", "categories"))
        questions = tuple(question for each in _list(top, "categories", "the file") for question in _category(each))
        _check_questions(questions)
        name = _text(top, "name", "the file", path.stem)
        return Checklist(
            name=name,
            title=_text(top, "title", "the file", name),
            version=_text(top, "version", "the file", "1"),
            questions=questions,
            credit=_text(top, "credit", "the file", ""),
        )
    except InputError as error:
        raise InputError(f"{path} is not a valid checklist: {error.cause}", error.remedy) from error


_SHAPE = (
    "A checklist has 'categories', each with a 'name' and 'questions', each with an 'id' and a 'text'; "
    "docs/reference/checklists.md has an example."
)


def _category(content: Any) -> list[Question]:
    category = _mapping(content, "a category", ("name", "questions"))
    name = _text(category, "name", "a category")
    return [_question(each, name) for each in _list(category, "questions", f"category '{name}'")]


def _question(content: Any, category: str) -> Question:
    where = f"a question in '{category}'"
    question = _mapping(content, where, ("id", "text", "help", "articles", "evidence"))
    question_id = _text(question, "id", where)
    where = f"question '{question_id}'"
    links = [_mapping(link, f"the evidence of {where}", Link._fields) for link in _several(question.get("evidence"))]
    return Question(
        id=question_id,
        category=category,
        text=_text(question, "text", where),
        help=_text(question, "help", where, ""),
        evidence=tuple(Link(*(_texts(link, key, where) for key in Link._fields)) for link in links),
        articles=_texts(question, "articles", where),
    )


def _check_questions(questions: tuple[Question, ...]) -> None:
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"it has more than {MAX_QUESTIONS:,} questions.", remedy="Split it into several.")
    seen = set()
    for question in questions:
        if question.id.casefold() in seen:
            raise InputError(f"two questions have the id '{question.id}'.", remedy="Give each its own id.")
        seen.add(question.id.casefold())
        for link in question.evidence:
            named = ((link.contradicted_by, VERDICTS, "verdict"), (link.metrics, METRICS, "metric"))
            for names, known, what in named:
                if unknown := [name for name in names if name not in known]:
                    raise InputError(
                        f"question '{question.id}' names the unknown {what} '{unknown[0]}'.",
                        remedy=suggest(unknown[0], known),
                    )


def _mapping(content: Any, where: str, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise InputError(f"{where} is not a set of 'key: value' lines.", remedy=_SHAPE)
    plain = {fold(key).replace("-", "_").replace(" ", "_"): value for key, value in content.items()}
    if unknown := [key for key in plain if key not in keys]:
        raise InputError(f"{where} has the unknown key '{unknown[0]}'.", remedy=suggest(unknown[0], keys))
    return plain


def _several(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content] if content else []


def _list(mapping: dict[str, Any], key: str, where: str) -> list[Any]:
    if found := _several(mapping.get(key)):
        return found
    raise InputError(f"{where} has no {key}.", remedy=_SHAPE)


def _text(mapping: dict[str, Any], key: str, where: str, default: str | None = None) -> str:
    value = mapping.get(key) or ""
    if not isinstance(value, str):
        raise InputError(f"the {key} of {where} is not text.", remedy="Put quotes around it.")
    if not value.strip() and default is None:
        raise InputError(f"{where} has no {key}.", remedy=_SHAPE)
    return " ".join(value.split()) or default or ""


def _texts(mapping: dict[str, Any], key: str, where: str) -> tuple[str, ...]:
    return tuple(_text({key: each}, key, where) for each in _several(mapping.get(key)))


@lru_cache(maxsize=32)
def as_recorded(checklist: Checklist) -> Checklist:
    """What an audit keeps, to show what was asked after the YAML has changed or gone. A built-in one's help is ours."""
    if checklist.name in BUILT_IN and checklist == _built_in(checklist.name):
        return replace(checklist, questions=tuple(question._replace(help="") for question in checklist.questions))
    return checklist


def recorded(audit: Audit) -> dict[str, Checklist]:
    """The checklists of an audit by name, as they were when it was answered. The built-in ones come first."""
    asked = {checklist.name: checklist for checklist in sorted(audit.checklists, key=lambda each: each.name)}
    ours = {name: _built_in(name) for name in BUILT_IN if name in asked}
    return ours | {name: each for name, each in asked.items() if name not in ours or each != as_recorded(ours[name])}
