"""Keep a spreadsheet from running a user's text as a formula, reversibly."""

import re

# Text that already starts with apostrophes gets one more, so that removing one is always right.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def is_plain_number(text: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(text) is not None


def guard_cell(text: str) -> str:
    return "'" + text if _needs_guard(text) else text


def unguard_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def _needs_guard(text: str) -> bool:
    return _FORMULA.match(text) is not None and not is_plain_number(text)
