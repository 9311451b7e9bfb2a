"""The words most tied to identity terms, by pointwise mutual information (Rudinger et al. 2017)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annoplatform.analysis.audit.words import FALSE_ALARMS, Occurrences, excess_words, words_of
from annoplatform.analysis.corpus import Ints


@dataclass(frozen=True)
class Association:
    """`count` texts hold both; that is 2 ** `pmi` times what independence would give."""

    word: str
    count: int
    pmi: float


def associations(
    occurrences: Occurrences,
    contexts: Sequence[list[str]],
    terms: Iterable[str],
    min_count: int,
    top: int,
) -> dict[str, list[Association]]:
    """For each term, the words tied to it beyond chance, by falling PMI.

    Terms are sought in `contexts`: the texts themselves, or the prompts that they answer.
    """
    mentions = _mentions(contexts, terms)
    common = {term: rows for term, rows in mentions.items() if len(rows) >= min_count}
    found = {}
    for term, rows in common.items():
        excess = excess_words(occurrences, rows, min_count)
        sure = excess.p_values * excess.tested * len(common) < FALSE_ALARMS
        tied = [
            Association(occurrences.words[column], int(count), float(pmi))
            for column, count, pmi in zip(
                excess.columns[sure], excess.counts[sure], excess.pmi[sure], strict=True
            )
            if occurrences.words[column] not in words_of(term)
        ]
        if tied:
            found[term] = sorted(tied, key=lambda one: (-one.pmi, -one.count, one.word))[:top]
    return found


def _mentions(contexts: Sequence[list[str]], terms: Iterable[str]) -> dict[str, Ints]:
    """The rows that hold each term, which may be a phrase."""
    phrases = {tuple(words_of(term)): term.strip() for term in terms}
    starting: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for phrase in filter(None, phrases):
        starting[phrase[0]].append(phrase)
    rows: dict[str, set[int]] = {term: set() for term in phrases.values()}
    for row, words in enumerate(contexts):
        for start, word in enumerate(words):
            for phrase in starting.get(word, ()):
                if tuple(words[start : start + len(phrase)]) == phrase:
                    rows[phrases[phrase]].add(row)
    return {term: np.array(sorted(found), dtype=np.intp) for term, found in rows.items()}
