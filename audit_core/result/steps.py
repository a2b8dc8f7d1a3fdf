"""One stage, or one cut of ordered outcomes, as an audit of its own."""

from dataclasses import replace

from .audit import Audit


def of_step(audit: Audit, step: str) -> Audit:
    """So that whatever draws a decision draws it. Any other variant leaves the audit as it is."""
    if step not in audit.settings.steps:
        return audit
    return replace(
        audit,
        settings=replace(audit.settings.at_step(step), stage=(), classes=(), label=""),
        measurements=tuple(each.at(variant="") for each in audit.measurements if each.variant == step),
        findings=tuple(each._replace(variant="") for each in audit.findings if each.variant == step),
    )
