"""Scoring a system whose predictions are texts, such as transcriptions."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from rapidfuzz.distance import Levenshtein

from annoplatform.analysis.matching import match_items

_APOSTROPHE_OUTSIDE_A_WORD = re.compile(r"(?<!\w)'|'(?!\w)")


@dataclass(frozen=True)
class TextEvaluation:
    """All but `exact_match` ignore case and punctuation. A rate is None if the truth is empty."""

    items: int
    accuracy: float
    exact_match: float
    word_error_rate: float | None
    character_error_rate: float | None
    warnings: list[str]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate_texts(
    predictions: Mapping[str, str], truth: Mapping[str, str], *, missing_is_wrong: bool = False
) -> TextEvaluation:
    """An error rate is the edits to all items over the length of all their true texts."""
    items = list(truth)
    _, scored, warnings = match_items([list(predictions)], items, missing_is_wrong)
    typed = [(predictions.get(items[row], ""), truth[items[row]]) for row in scored]
    words = [(_words(given), _words(true)) for given, true in typed]
    return TextEvaluation(
        items=len(typed),
        accuracy=sum(given == true for given, true in words) / len(typed),
        exact_match=sum(given == true for given, true in typed) / len(typed),
        word_error_rate=_error_rate(words),
        character_error_rate=_error_rate([(" ".join(a), " ".join(b)) for a, b in words]),
        warnings=warnings,
    )


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    kept = (" " if c != "'" and unicodedata.category(c)[0] == "P" else c for c in text)
    return _APOSTROPHE_OUTSIDE_A_WORD.sub(" ", "".join(kept)).split()


def _error_rate(pairs: list[tuple[Any, Any]]) -> float | None:
    length = sum(len(true) for _, true in pairs)
    return sum(Levenshtein.distance(*pair) for pair in pairs) / length if length else None
