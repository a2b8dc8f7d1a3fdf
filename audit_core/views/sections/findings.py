"""Every finding, the worst first, under the verdict of each dimension."""

from collections.abc import Iterator

from ...result import Audit
from ..scorecard import scorecard
from ..types import Note, View


def views(audit: Audit) -> Iterator[View]:
    if audit.kind != "audit" or not audit.measurements:
        return
    yield scorecard(audit)
    reviews = {review.key: review for review in audit.reviews}
    for finding in audit.findings:
        review = reviews.get(finding.key)
        said = f" [{': '.join(filter(None, (review.status, review.note)))}]" if review else ""
        yield Note(finding.message + said, finding)
