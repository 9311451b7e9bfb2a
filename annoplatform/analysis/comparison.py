"""The probability that one system beats another."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from annoplatform.analysis.corpus import Corpus, Floats
from annoplatform.analysis.estimates import Estimate, around
from annoplatform.analysis.evaluation import Evaluation, expected_accuracy, macro_f1, score_system
from annoplatform.analysis.matching import match
from annoplatform.analysis.resampling import draw_tallies


@dataclass(frozen=True)
class Comparison:
    """Two systems on the same items. Differences are the first's score less the second's.

    `probability_better` is the chance that the first is the more accurate on further items from
    the same source. `probability_better_here` is the chance for these very items, which is in
    doubt only when the truth is.
    """

    first: Evaluation
    second: Evaluation
    disagreements: int
    probability_better: float
    probability_better_here: float
    probability_better_macro_f1: float
    accuracy_difference: Estimate
    macro_f1_difference: Estimate

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    first: Corpus,
    second: Corpus,
    truth: Corpus,
    *,
    beta: float = 1.0,
    missing_is_wrong: bool = False,
    seed: int = 0,
) -> Comparison:
    """Compare two systems item by item, so that only their disagreements count as evidence."""
    rng = np.random.default_rng(seed)
    matched = match([first, second], truth, missing_is_wrong=missing_is_wrong)
    truth, answers = matched.truth, matched.answers
    scores = [score_system(matched, system, beta, rng) for system in (0, 1)]
    used = np.union1d(truth.label_index, answers[answers < len(truth.classes)])
    ours, theirs = draw_tallies(truth, answers, rng, new_items=True)
    accuracy_gaps = ours.accuracy() - theirs.accuracy()
    f1_gaps = macro_f1(ours, used) - macro_f1(theirs, used)
    ours, theirs = draw_tallies(truth, answers, rng, new_items=False)
    gap = expected_accuracy(truth, answers[:, 0]) - expected_accuracy(truth, answers[:, 1])
    disagreements = int((answers[:, 0] != answers[:, 1]).sum())
    return Comparison(
        first=scores[0],
        second=scores[1],
        disagreements=disagreements,
        probability_better=_share_positive(accuracy_gaps) if disagreements else 0.5,
        probability_better_here=_share_positive(ours.accuracy() - theirs.accuracy()),
        probability_better_macro_f1=_share_positive(f1_gaps) if disagreements else 0.5,
        accuracy_difference=around(gap, accuracy_gaps),
        macro_f1_difference=around((macro_f1(ours, used) - macro_f1(theirs, used)).mean(), f1_gaps),
    )


def _share_positive(gaps: Floats) -> float:
    """A tie counts half for each side."""
    return float((np.sign(gaps.round(12)).mean() + 1) / 2)
