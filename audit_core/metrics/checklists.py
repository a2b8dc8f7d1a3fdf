"""Metrics of checklists. They are self-declared, and never blended with measured figures."""

from .metric import TEIXEIRA, Metric, Role

# fmt: off
METRICS = (
    Metric("score", "checklist score", "Self-declared, not measured. Yes earns 2 points, partly 1, no and not "
           "applicable 0. A category's score is its points over twice its answered questions; the overall score is "
           "the mean of the categories that have an answer.", "rate", "higher", TEIXEIRA, role=Role.HEADLINE),
    Metric("score_applicable", "score where applicable", "The checklist score without the questions answered 'not "
           "applicable', which otherwise count as 0.", "rate", "higher"),
    Metric("answered", "answered", "The questions that have an answer. Unanswered is not no.", "count"),
    Metric("questions", "questions", "The questions in the checklist or category.", "count"),
    Metric("partial", "partial score", "1 while questions are unanswered, so that the score covers only part of the "
           "checklist; otherwise 0.", "count"),
    Metric("unconfirmed", "to review", "Answers carried over from an earlier audit that nobody has confirmed yet. "
           "They count in the score.", "count"),
    Metric("disputed", "disputed", "Questions on which people disagree, given only while there are any. Until the "
           "auditor settles one, the score takes its least favourable answer.", "count"),
)
# fmt: on
