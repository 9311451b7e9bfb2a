"""Habits of writing that go with a label or an author."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import kruskal

from annoplatform.analysis.audit.words import FALSE_ALARMS, Occurrences, excess_words
from annoplatform.analysis.corpus import Ints

# A gap in mean length below this share of a standard deviation tells a classifier next to nothing.
SMALLEST_LENGTH_GAP = 0.2


@dataclass(frozen=True)
class GiveAway:
    """`count` of the label's texts hold the word; `label_share` of all that do have the label."""

    word: str
    count: int
    coverage: float
    label_share: float
    pmi: float


@dataclass(frozen=True)
class Lengths:
    """In words."""

    texts: int
    mean: float
    median: float
    sd: float


@dataclass(frozen=True)
class Repeater:
    """`repeats` counts each text after the first time that the author wrote it."""

    author: str
    texts: int
    repeats: int
    share: float
    commonest: str
    times: int


def give_away_words(
    occurrences: Occurrences, labels: Ints, classes: Sequence[str], min_count: int, top: int
) -> dict[str, list[GiveAway]]:
    """For each label, the words tied to it beyond chance, the surest first."""
    found = {}
    for index, name in enumerate(classes):
        rows = np.flatnonzero(labels == index)
        excess = excess_words(occurrences, rows, min_count)
        ranked = np.lexsort((-excess.counts * excess.pmi, excess.p_values))
        sure = excess.p_values[ranked] * excess.tested * len(classes) < FALSE_ALARMS
        found[name] = [
            GiveAway(
                word=occurrences.words[excess.columns[at]],
                count=int(excess.counts[at]),
                coverage=float(excess.counts[at] / len(rows)),
                label_share=float(excess.counts[at] / occurrences.totals[excess.columns[at]]),
                pmi=float(excess.pmi[at]),
            )
            for at in ranked[sure][:top]
        ]
    return found


def lengths_by_label(
    lengths: Ints, labels: Ints, classes: Sequence[str]
) -> tuple[dict[str, Lengths], bool]:
    """Each label's lengths, and whether they differ by enough to give the label away."""
    samples = [lengths[labels == index] for index in range(len(classes))]
    summary = {
        name: Lengths(len(own), float(own.mean()), float(np.median(own)), float(own.std()))
        for name, own in zip(classes, samples, strict=True)
    }
    gap = np.ptp([own.mean for own in summary.values()])
    differ = gap > SMALLEST_LENGTH_GAP * lengths.std() and kruskal(*samples).pvalue < FALSE_ALARMS
    return summary, bool(differ)


def repeats_by_author(
    texts: Sequence[str], wordings: Sequence[str], authors: Sequence[str]
) -> list[Repeater]:
    """Authors who wrote one wording more than once, those who did so most first."""
    written: dict[str, Counter[str]] = defaultdict(Counter)
    for author, wording in zip(authors, wordings, strict=True):
        if author:
            written[author][wording] += 1
    as_typed = dict(zip(reversed(wordings), reversed(texts), strict=True))
    found = []
    for author, counts in written.items():
        total, (commonest, times) = counts.total(), counts.most_common(1)[0]
        if repeats := total - len(counts):
            found.append(
                Repeater(author, total, repeats, repeats / total, as_typed[commonest], times)
            )
    return sorted(found, key=lambda repeater: (-repeater.repeats, repeater.author))
