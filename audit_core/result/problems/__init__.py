"""Problems: the flags and warnings that have one subject, in a sentence, with the auditor's word on each."""

from .gathering import gather
from .problem import Problem
from .reviews import Review, review_of

__all__ = ["Problem", "Review", "gather", "review_of"]
