"""The options that answer a result's notes. Findings name none, since the app and reports show them too."""

import re
from collections.abc import Iterator

from audit_core.result import Audit

_OPTIONS = {
    "unknown_group": "--known V keeps a value such as 'unknown' as a real group.",
    "age_code": "--known COL=V keeps such an age as it is.",
    "maybe_missing": "--missing V reads a value as not known.",
    "labelled_numbers": "--missing V reads a value as not known.",
    "alike_groups": "--group COL:NAME=V1,V2 joins values.",
    "repeated_people": "--person none counts each row apart.",
    "maybe_person": "--person COL says whose row it is.",
    "person_or_proxy": "--person COL says whose row it is.",
    "read_as_codes": "COL:quartiles, or cuts as in COL:25,45, make bands of a number.",
    "read_as_quantity": "COL:codes leaves numbers uncut.",
    "four_fifths": "--reference COL=GROUP names the reference.",
    "model_too_good": "--exclude COL leaves a feature out.",
    "ll144_sampled": "--model-rows N lets a model take more rows.",
    "style_not_separated": "--keep-style judges divergence with style left in.",
}


def hints(audit: Audit) -> str:
    return " ".join(dict.fromkeys(_OPTIONS[each.code] for each in audit.findings if each.code in _OPTIONS))


def assumptions(audit: Audit) -> Iterator[str]:
    """What the reader assumed, where an option can say otherwise."""
    return (sentence for sentence in re.split(r"(?<=\.) ", audit.facts.get("reading", "")) if "(`--" in sentence)
