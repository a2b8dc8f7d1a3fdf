"""The news-source audit in the app."""

from audit_core import sources

from .analysis import AnalysisPane


class SourcesPane(AnalysisPane):
    KIND = "sources"
    ABOUT = (
        "Which outlets cover the same events differently from the rest? "
        "Takes one article per row, with its outlet, its event and its text."
    )
    FIELDS = ("outlet", "event", "text", "encoder", "keep_style")
    RUN = "Compare outlets"

    def start(self) -> None:
        self.app.jobs.start_in_child("Comparing outlets", sources.run, self.settings, done=self.keep, only=True)
