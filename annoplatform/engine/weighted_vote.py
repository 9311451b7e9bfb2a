"""A vote with one weight for each worker, after Li, Rubinstein & Cohn (2019), BWA.

A label is a noisy reading of the item's shares, and a worker's weight is the precision of their
readings. With one number a worker it cannot overfit, which makes it the best view of small data.
"""

import numpy as np

from annoplatform.engine import em
from annoplatform.engine.arrays import Floats
from annoplatform.engine.encoding import locate
from annoplatform.engine.labels import Labels
from annoplatform.engine.problem import Problem

_PRIOR_LABELS = 15.0  # a worker leaves the pool's weight at about this many labels
_ASSUMED_SPREAD, _ASSUMED_LABELS = 0.25, 10.0  # for a crowd whose labels hardly overlap


def shares(labels: Labels, weights: Floats, base: Floats) -> Floats:
    """The weighted vote, in which the shares `base` (classes,) have weight 1. (items, classes)."""
    totals = em.vote_counts(labels, weights.take(labels.worker_index)) + base
    return totals / (totals @ np.ones(len(base)))[:, None]


def fit_weights(problem: Problem) -> tuple[Floats, Floats]:
    """Returns the weights (workers + 1,), the last being a newcomer's, and the base shares."""
    labels, n_classes = problem.labels, len(problem.labels.classes)
    votes = em.vote_shares(problem)
    usual_error = 4 * (1 - 1 / n_classes) * _spread(labels, votes) + 1e-9
    seen, missed = _records(problem)
    precision = n_classes * (_PRIOR_LABELS + seen + labels.per_worker)
    prior_error = _PRIOR_LABELS * usual_error + 2 * missed
    cells = labels.item_index.astype(np.intp) * n_classes + labels.label_index
    informed = problem.informed / problem.informed.sum()

    def step(state: tuple[Floats, Floats, Floats]) -> tuple[Floats, Floats, Floats]:
        current = state[0]
        # The squared distance from each class's indicator to the item's shares.
        distances = 1 - 2 * current + np.einsum("ik,ik->i", current, current)[:, None]
        errors = np.bincount(labels.worker_index, distances.take(cells), len(labels.workers))
        weights, base = precision / (prior_error + errors), informed @ current
        return problem.clamp(shares(labels, weights, base)), weights, base

    start = votes, np.ones(len(labels.workers)), informed @ votes
    if (warm := problem.warm_start) is not None:
        weights, base = warm.for_workers("weight", labels.workers), warm.shared["base_shares"]
        start = problem.clamp(shares(labels, weights, base)), weights, base
    _, weights, base = em.iterate(problem, step, start, lambda s: s[0], max_iter=50, tol=1e-3).state
    return np.append(weights, n_classes / usual_error), base


def _spread(labels: Labels, votes: Floats) -> float:
    """The chance that two labels drawn from one item differ."""
    overlapping = labels.per_item * (labels.per_item > 1)
    differing = overlapping @ (1 - np.einsum("ik,ik->i", votes, votes))
    return (differing + _ASSUMED_SPREAD * _ASSUMED_LABELS) / (overlapping.sum() + _ASSUMED_LABELS)


def _records(problem: Problem) -> tuple[Floats, Floats]:
    """The labels, and the wrong ones, that trust and earlier work count for. Each (workers,)."""
    seen = em.TRUSTED_WEIGHT * len(problem.labels.classes) * problem.trusted
    missed = (1 - em.TRUSTED_ACCURACY) * seen
    found = locate(problem.labels.workers, problem.worker_priors)
    for place, record in zip(found, problem.worker_priors.values(), strict=True):
        if place >= 0:
            seen[place] += record.sum()
            missed[place] += record.sum() - record.trace()
    return seen, missed
