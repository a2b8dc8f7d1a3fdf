"""Which characters the user's terminal can show."""

import codecs
import locale
import os
import sys


def only_ascii() -> bool:
    """Python quietly turns the C locale into UTF-8, which the terminal may not have."""
    coerced = sys.flags.utf8_mode and "PYTHONUTF8" not in os.environ and sys.version_info < (3, 15)
    return bool(coerced) or codecs.lookup(locale.getencoding()).name != "utf-8"
