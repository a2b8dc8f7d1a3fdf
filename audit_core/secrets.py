"""Keeps passwords out of history, reports, messages and the screen."""

import re
from urllib.parse import unquote

HIDDEN = "***"
_LOCAL_SPARK = re.compile(r"local\[(\*|\d+)(, ?\d+)?\]")
# Up to the last @, since a password may hold one. In `host:5432/db?user=a@b`, the colon is a port's.
USER_PASSWORD = re.compile(r"://[^:/\[]*:(?!\d+/[^@]*[?;]\w+=)(.*)@", re.DOTALL)
_PARAMETER = re.compile(
    r"(?:password|passwd|pwd|token|secret|key|credential|authorization)[\w-]*(?:=|%3D)"
    r"((?:\{[^}]*\}|(?![&;][\w.-]+=).)*)",
    re.IGNORECASE | re.DOTALL,
)


def is_spark(name: str) -> bool:
    return name.lower().startswith(("sc://", "spark://", "k8s://")) or bool(_LOCAL_SPARK.fullmatch(name))


def is_address(name: str) -> bool:
    """Whether DATA names a database or Spark, and not a file."""
    return "://" in name or is_spark(name)


def secret_spans(address: str) -> list[tuple[int, int]]:
    """Where the passwords and tokens are, in order and without overlap."""
    found = [*USER_PASSWORD.finditer(address), *_PARAMETER.finditer(address)] if "://" in address else []
    spans: list[tuple[int, int]] = []
    for start, end in sorted(each.span(1) for each in found):
        if spans and start <= spans[-1][1]:
            # `key=` inside a password is no parameter, but an @ inside a parameter may have passed for a user's.
            if re.search(r"[?;&]", address[spans[-1][0] : start]):
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def hide_passwords(address: str) -> str:
    """A database or Spark address that is safe to show. A path is returned as it is."""
    for start, end in reversed(secret_spans(address)):
        address = address[:start] + HIDDEN + address[end:]
    return address


def scrub(message: str, address: str) -> str:
    """A library's message, without the passwords of the address that it may be quoting."""
    typed = [address[start:end] for start, end in secret_spans(address)]
    for secret in sorted({*typed, *map(unquote, typed)} - {""}, key=len, reverse=True):
        message = message.replace(secret, HIDDEN)
    return message
