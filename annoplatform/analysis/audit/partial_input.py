"""Can the label be guessed from the written part alone? (Gururangan et al. 2018)"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.stats import binom, chi2_contingency
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from annoplatform.analysis.audit.words import FALSE_ALARMS, Occurrences
from annoplatform.analysis.corpus import Ints
from annoplatform.analysis.estimates import Estimate, proportion

# A smaller gain over the baseline may be real in a large corpus, but is not worth an alarm.
SMALLEST_GAIN = 0.02


@dataclass(frozen=True)
class PartialInput:
    """Balanced accuracy is the mean recall of the labels; guessing scores 1 / labels."""

    folds: int
    majority_accuracy: float
    accuracy: Estimate
    balanced_accuracy: float
    p_value: float
    leaks: bool


def partial_input_check(texts: Sequence[list[str]], labels: Ints, fold: Ints) -> PartialInput:
    """Cross-validate logistic regression on words, pairs of words and length."""
    guesses = _cross_validated_guesses(_features(texts), labels, fold)
    totals = np.bincount(labels)
    right, usual = guesses == labels, labels == totals.argmax()
    wins, losses = int((right & ~usual).sum()), int((usual & ~right).sum())
    p_value = float(binom.sf(wins - 1, wins + losses, 0.5))
    balanced = float((np.bincount(labels, weights=right) / totals).mean())
    beats_majority = p_value < FALSE_ALARMS / 2 and right.mean() - usual.mean() >= SMALLEST_GAIN
    # With skewed labels a leak may show in the rare ones and leave accuracy where it was.
    finds_rare = balanced - 1 / len(totals) >= 0.1 and _related(guesses, labels)
    return PartialInput(
        folds=int(fold.max()) + 1,
        majority_accuracy=float(usual.mean()),
        accuracy=proportion(int(right.sum()), len(right)),
        balanced_accuracy=balanced,
        p_value=p_value,
        leaks=bool(beats_majority or finds_rare),
    )


def _features(texts: Sequence[list[str]]) -> sparse.csr_array:
    """No label is read here, so building the features once leaks nothing between folds."""
    found = Occurrences.of(
        [*words, *map(" ".join, pairwise(words)), f"<length {round(2 * np.log2(len(words) + 1))}>"]
        for words in texts
    )
    repeated = found.totals >= min(2, found.totals.max())
    return sparse.csr_array(TfidfTransformer().fit_transform(found.holds[:, repeated]))


def _cross_validated_guesses(features: sparse.csr_array, labels: Ints, fold: Ints) -> Ints:
    guesses = np.empty_like(labels)
    for number in range(fold.max() + 1):
        held_out = fold == number
        seen = labels[~held_out]
        if np.ptp(seen) == 0:
            guesses[held_out] = seen[0]
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(C=3, max_iter=100).fit(features[~held_out], seen)
        guesses[held_out] = model.predict(features[held_out])
    return guesses


def _related(guesses: Ints, labels: Ints) -> bool:
    table = np.zeros((labels.max() + 1,) * 2)
    np.add.at(table, (guesses, labels), 1)
    return bool(chi2_contingency(table[table.any(axis=1)]).pvalue < FALSE_ALARMS / 2)
