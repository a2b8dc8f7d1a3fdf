from audit_core.settings import Settings
from audit_core.settings.studies import SOURCE_SETTINGS

from ..options import TABLE, Ascii, FailOn, Format, HistoryFile, takes
from ..output import finish, prepare, showing_progress


@takes(*SOURCE_SETTINGS)
def command(
    settings: Settings,
    output: Format = TABLE,
    history: HistoryFile = None,
    fail_on: FailOn = None,
    ascii: Ascii = False,
) -> None:
    """Find the news outlets that cover the same events differently from the rest.

    Example: audit-tui sources articles.csv --outlet site --event story --text title --text body
    """
    from audit_core.sources import run

    store = prepare(history, fail_on)
    with showing_progress() as progress:
        audit = run(settings, progress=progress)
    finish(audit, output, store, fail_on, ascii)
