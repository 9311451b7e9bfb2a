"""Putting users' text into Markdown."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&!]|^[-+=]|(?<=\d)[.)](?=\s)")


def literal(text: object) -> str:
    """One line of Markdown that reads as the text itself, wherever it is put."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
