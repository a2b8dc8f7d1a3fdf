"""Our own small CSV files, such as answers and history, as a spreadsheet may have saved them."""

import csv
import io
import re
from collections.abc import Iterator

from ...errors import InputError
from ...files import long_csv_cells

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


def split_hint(text: str) -> tuple[str, str]:
    """The separator that a first line such as `sep=;` names, and the text with that line left blank."""
    hint = re.match(r'(?i)"?sep=(.)"?[,;\t]*(?=\r|\n)', text)
    return (hint[1], text[hint.end() :]) if hint else ("", text)


def read_records(text: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
    separator, text = split_hint(text)
    if not separator:
        # Our headers are single words, so the line with the most of those shows the separator.
        top = text[:10_000].splitlines()[:20]
        header = max(top, key=lambda line: len(re.findall(r'(?:^|[,;\t|]) ?"?\w+ ?"?(?=[,;\t|]|$)', line)), default="")
        separator = max(",;\t|", key=header.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        with long_csv_cells():
            for record in reader:
                if "".join(record).strip():
                    yield line, record
                line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line:,} of {name} has a quote out of place.", "Correct that line.") from error
