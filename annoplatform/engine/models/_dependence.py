"""Soften probabilities by how far workers' mistakes on an item go together."""

import numpy as np
from scipy import special

from annoplatform.engine.arrays import Floats, Ints, safe_log, softmax
from annoplatform.engine.problem import Problem

USUAL_DEPENDENCE = 0.2
_CANDIDATES = np.linspace(0, 0.12, 13)
# A mistake that everybody makes leaves no trace in the labels, so they show only part of it.
_SHARE_SHOWN = 1 / 3
_MOST_CELLS = 400_000


def learn_dependence(problem: Problem, posterior: Floats, columns: Ints, table: Floats) -> float:
    """Find the softening under which the other labels on an item best predict each one.

    table[columns[n]] is the probability of label n under each true class.
    """
    labels = problem.labels
    rows = np.arange(0, len(labels), 1 + len(labels) * posterior.shape[1] // _MOST_CELLS)
    rows = rows[~np.isin(labels.item_index[rows], problem.gold_items)]
    item, chances = labels.item_index[rows], table[columns[rows]]
    without = safe_log(posterior[item]) - safe_log(chances)
    further = np.maximum(labels.per_item[item, None] - 2, 0)
    scores = [
        np.log(np.einsum("nk,nk->n", softmax(without / (1 + shown * further)), chances)).sum()
        for shown in _CANDIDATES
    ]
    return min(float(special.softmax(scores) @ _CANDIDATES) / _SHARE_SHOWN, USUAL_DEPENDENCE)


def design_effect(n_labels: Ints, dependence: float) -> Floats:
    """How many of an item's labels it takes to make one independent label."""
    return 1 + dependence * np.maximum(n_labels - 1, 0)


def soften(problem: Problem, posterior: Floats, dependence: float) -> Floats:
    """posterior: (items, classes). The likeliest class stays the likeliest."""
    effect = design_effect(problem.labels.per_item, dependence)
    return problem.clamp(softmax(safe_log(posterior) / effect[:, None]))
