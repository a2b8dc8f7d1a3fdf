"""The day that ages are taken on."""

from collections.abc import Callable
from functools import partial

from audit_core.counting.dates import typed_day
from audit_core.counting.suggestions import application_date, is_birth_date
from audit_core.errors import DayOrMonth, InputError
from audit_core.settings import editing

from ..widgets.dialogs import Ask, Choose
from ..widgets.menu import Choice
from .base import BaseApp

AGE_HELP = "Age is whole years from the date of birth: on each row's date of application, or on one day for everyone."


def whole_date(typed: str, order: str) -> str:
    """As 2026-07-01, which reads the same whatever order the data's dates turn out to have."""
    try:
        day = typed_day(typed, order)
    except DayOrMonth as error:
        raise InputError(error.cause, "Write it as 2026-07-01.") from error
    if day is None:
        raise InputError(f"'{typed}' is no whole date.", "Write it as 2026-07-01.")
    return f"{day // 10_000:04}-{day // 100 % 100:02}-{day % 100:02}"


def ask_day(app: BaseApp, born: str, then: Callable[[str], object]) -> None:
    def ask_typed() -> None:
        given = settings.age_on if editing.is_a_day(settings.age_on) else ""
        accept = partial(whole_date, order=settings.date_order)
        app.ask(Ask("Age on which day?", given, "One day for everyone, written as 2026-07-01.", accept), then)

    settings, profile = app.session.settings, app.session.profile
    dates = [each.name for each in profile if each.kind == "date" and each.name != born and not is_birth_date(each)]
    if dates:
        choices = [
            *(Choice(name, name, app.session.described(name)) for name in dates),
            Choice("", "One day for everyone"),
        ]
        dialog = Choose("Age on which day?", choices, settings.age_on or application_date(profile) or None, AGE_HELP)
        app.ask(dialog, lambda column: then(column) if column else ask_typed())
    else:
        ask_typed()
