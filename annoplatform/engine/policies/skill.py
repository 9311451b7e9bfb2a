"""How much of the time a worker knows the answer, rather than guesses it.

A worker of skill `s` gives the true class with probability `s`, and otherwise draws from a habit
of their own that ignores the item. For two classes `s` is sensitivity + specificity - 1. Flipping
a coin and always saying no are both skill 0, whatever accuracy they reach.
"""

import numpy as np
from scipy.special import softmax

from annoplatform.engine.arrays import Bools, Floats, normalize
from annoplatform.engine.policies.checks import Checks
from annoplatform.engine.rating import log_likelihood_of

SKILLS = np.array([0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97])
BARELY_ABOVE_CHANCE = 0.2  # as a skill: 60% right on a balanced yes/no task
# What is assumed of a crowd before seeing it: a fifth guess, and most others are able.
_USUAL_CROWD = np.array([0.21, 0.01, 0.01, 0.01, 0.01, 0.02, 0.14, 0.18, 0.18, 0.14, 0.09])
_USUAL_CROWD_WORKERS = 8
_CONSTANT_WORKERS = 3
# On a hard task those who try are only 65% to 75% right. Next to them a guesser is hard to tell
# from someone unlucky, so guessing is presumed rare there: it takes that much more evidence.
_HARD_TASK = np.array([0.01, 0.005, 0.02, 0.48, 0.42, 0.06, 0.001, 0.001, 0.001, 0.001, 0.001])
_PRESUMED_HARD = 0.95  # until the other workers show that it is not
# The crowds of a hard task, a usual one, and one on which all who try are about 80% right. As
# many guess on each, so that guessers tell nothing of the task.
_CROWDS = np.array(
    [
        (1 - _USUAL_CROWD[0]) * _HARD_TASK + _USUAL_CROWD[0] * (SKILLS == 0),
        _USUAL_CROWD,
        [_USUAL_CROWD[0], 0.002, 0.002, 0.003, 0.003, 0.1, 0.48, 0.17, 0.02, 0.005, 0.005],
    ]
)


def skill_likelihood(checks: Checks, n_workers: int, n_classes: int) -> Floats:
    """(workers, SKILLS), each row scaled to sum to 1. It is even for a worker with no checks."""
    return softmax(_log_likelihood(checks, n_workers, n_classes), axis=1)


def skill_posterior(checks: Checks, n_workers: int, n_classes: int) -> Floats:
    """(workers, SKILLS) probabilities, under a prior learned from this crowd on this task."""
    checked = np.bincount(checks.worker, minlength=n_workers) > 0
    return in_crowd(skill_likelihood(checks, n_workers, n_classes), checked)


def in_crowd(likelihood: Floats, checked: Bools, one_answer: Bools | None = None) -> Floats:
    """`skill_posterior` from the likelihood.

    checked, one_answer: (workers,), those who have any checks, and who nearly always give one
    answer. However many of those ignore the items, it makes a worker whose answers vary little
    more likely to be guessing, so for such a worker they count as only a few.
    """
    belief = normalize(likelihood * _crowd(likelihood[checked], np.ones(checked.sum())))
    if one_answer is None:
        return belief
    constant = one_answer & checked & (belief[:, SKILLS <= BARELY_ABOVE_CHANCE].sum(axis=1) > 0.5)
    if constant.sum() <= _CONSTANT_WORKERS:
        return belief
    weights = np.where(constant, _CONSTANT_WORKERS / constant.sum(), 1)
    varied = normalize(likelihood * _crowd(likelihood[checked], weights[checked]))
    return np.where(one_answer[:, None], belief, varied)


def _crowd(likelihood: Floats, weights: Floats) -> Floats:
    """The shares (SKILLS,) of a crowd. weights: (workers,)."""
    crowd = _USUAL_CROWD
    for _ in range(10):
        found = crowd * (likelihood.T @ (weights / (likelihood @ crowd)))
        crowd = normalize(found + _USUAL_CROWD_WORKERS * _USUAL_CROWD)
    return crowd


def on_hard_task(likelihood: Floats, witnesses: Bools) -> tuple[Floats, Floats]:
    """Pr(the task is hard) for each worker, and their (workers, SKILLS) probabilities if it is.

    Only the other `witnesses` tell of the task, so that bad luck does not count against a worker
    twice.
    """
    evidence = np.log(likelihood @ _CROWDS.T) * witnesses[:, None]
    other = (1 - _PRESUMED_HARD) / 2
    tasks = softmax(
        evidence.sum(axis=0) - evidence + np.log([_PRESUMED_HARD, other, other]), axis=1
    )
    return tasks[:, 0], normalize(likelihood * _HARD_TASK)


def _log_likelihood(checks: Checks, n_workers: int, n_classes: int, levels: int = 50) -> Floats:
    """(workers, SKILLS), each with the habit that fits best at that skill."""
    if checks.as_guess is not None:  # among many classes, the best habit would fit any labels
        lead = checks.support / checks.as_guess - 1
        return log_likelihood_of(SKILLS, checks.worker, lead, n_workers)
    # Labels of one worker and class with nearly the same support are counted, not repeated.
    level = np.rint(checks.support * levels).astype(np.int64)
    answer = checks.worker.astype(np.int64) * n_classes + checks.given
    cells, counts = np.unique(answer * (levels + 1) + level, return_counts=True)
    answer, support = cells // (levels + 1), cells % (levels + 1) / levels
    worker, kind = answer // n_classes, np.unique(answer, return_inverse=True)[1]

    def shares(weights: Floats) -> Floats:
        own, total = np.bincount(kind, weights)[kind], np.bincount(worker, weights)[worker]
        return (own + 0.5 / n_classes) / (total + 0.5)

    result = np.empty((n_workers, len(SKILLS)))
    habit = shares(counts.astype(float))
    for column, skill in enumerate(SKILLS):
        for _ in range(3):
            guessed = (1 - skill) * habit
            habit = shares(counts * guessed / (guessed + skill * support))
        log_chance = np.log(skill * support + (1 - skill) * habit)
        result[:, column] = np.bincount(worker, counts * log_chance, n_workers)
    return result
