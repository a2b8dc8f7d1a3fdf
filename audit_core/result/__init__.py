"""The one result type. Checks fill it, history stores it, and every view is drawn from it."""

from ..text import MISSING
from .audit import Audit, Entry, worst_first
from .checklist import Answer, Checklist, Link, Question
from .groups import Attribute, Layer, Parts, joined
from .measurement import Fact, Finding, Measurement
from .problems import Problem, Review
from .verdicts import CLEAR, FLAGGED, INCONCLUSIVE, SERIOUS, UNDEFINED, VERDICTS, WARNING, severity, worst
