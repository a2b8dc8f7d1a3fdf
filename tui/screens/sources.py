"""The news-source audit in the app."""

from audit_core import sources

from ..widgets.form import Action
from .analysis import SideForm, SidePane


class SourcesPane(SidePane):
    KIND = "sources"
    ABOUT = (
        "Which outlets cover the same events differently from the rest? "
        "Takes one article per row, with its outlet, its event and its text."
    )

    def form(self) -> SideForm:
        return SideForm("outlet", "event", "text", "encoder", action=Action("Compare outlets", self.start))

    def start(self) -> None:
        self.shell.opener.need(self._compare)

    def _compare(self) -> None:
        self.shell.work_apart("Comparing outlets", sources.run, self.settings, done=self.keep)
