"""Workers who give one answer to nearly everything, and others who are unlike the pool.

Such workers agree with each other and with every item of their favourite class, so a vote takes
them for careful. What gives them away is the items of the other classes.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from annoplatform.engine import em
from annoplatform.engine.arrays import Bools, Floats, Ints, normalize, sum_by
from annoplatform.engine.favourites import borne_out
from annoplatform.engine.knowing import KNOWS_LITTLE, Ballots, Knowledge, fit_knowledge
from annoplatform.engine.labels import Labels
from annoplatform.engine.pool import log_evidence, mix
from annoplatform.engine.problem import Problem

_LEAN = 0.7  # of the way from an even choice to a single answer: 85% for two classes
_DOUBT_LABELS = 3.0  # each worker starts as if they had chosen evenly on so many items
_HABIT_LABELS = 2.0  # the weight of a worker's own mix of answers, in place of the pool's
_PLAIN_LEAN = 0.4  # of the way from a class's prevalence to always, for one who knows little
_FEW_LABELS = 40  # with fewer, one worker's own labels seldom prove a habit
_THRONG, _MOST_LEANING = 0.1, 0.75  # of all labels
_OUTSIDERS = 0.05  # the share of workers whom the pool is assumed not to describe


def constant_workers(problem: Problem, posterior: Floats) -> Bools:
    """Who gives their favourite answer even to the items of other classes. (workers,)

    posterior: (items, classes). A label that stands alone is no evidence: its worker may have
    been handed a run of like items.
    """
    labels, even = problem.labels, 1 / len(problem.labels.classes)
    favourite, leaning, bar = _leanings(labels)
    if not leaning.any():
        return leaning
    rows = np.flatnonzero(leaning[labels.worker_index] & problem.checked[labels.item_index])
    worker = labels.worker_index[rows]
    other = 1 - posterior[labels.item_index[rows], favourite[worker]]
    met = sum_by(worker, other, len(leaning)) + em.TRUSTED_WEIGHT * problem.trusted
    kept = sum_by(worker, other * (labels.label_index[rows] == favourite[worker]), len(leaning))
    constant = kept + _DOUBT_LABELS * even > bar * (met + _DOUBT_LABELS)
    if constant.any():
        constant &= ~borne_out(problem, favourite)
    # If that is everyone, it is the task that has one answer.
    return constant & ~constant[labels.per_worker > 0].all()


def plainly_constant(problem: Problem, knowledge: Knowledge | None) -> Bools:
    """Who knows next to nothing, and gives one answer far more often than it is due. (workers,)

    Thin matrices can take such workers for the best, and then nothing in their own posterior gives
    them away. Among many classes, for which there is `knowledge`, that may be anyone. Among few, it
    takes a throng in which each has too few labels to be found alone.
    """
    labels = problem.labels
    suspects = labels.per_worker > 0
    if knowledge is None:
        leaning = _leanings(labels)[1]
        suspects = leaning & (labels.per_worker < _FEW_LABELS)
        # Where most labels are from workers who lean, it is the task that has one usual answer.
        throng = labels.per_worker @ suspects > _THRONG * len(labels)
        if not throng or labels.per_worker @ leaning > _MOST_LEANING * len(labels):
            return np.zeros_like(suspects)
        knowledge = fit_knowledge(Ballots(problem))
    favoured = labels.label_index == knowledge.favourite[labels.worker_index]
    usual = knowledge.prevalence[knowledge.favourite]
    bar = (usual + _PLAIN_LEAN * (1 - usual)) * labels.per_worker + 1
    constant = suspects & (knowledge.knows < KNOWS_LITTLE)
    constant &= sum_by(labels.worker_index, favoured, len(bar)) > bar
    if constant.any():
        constant &= ~borne_out(problem, knowledge.favourite)
    return constant & ~constant[labels.per_worker > 0].all()


def mostly_in_runs(problem: Problem) -> bool:
    """Whether most workers meet nearly one class each, which leaves their other rows empty."""
    labels = problem.labels
    favourite, leaning, _ = _leanings(labels)
    # Those who lean to a dominant class do so without any run.
    leaning &= answer_counts(labels).sum(axis=0)[favourite] < _MOST_LEANING * len(labels)
    if 2 * labels.per_worker @ leaning <= len(labels):
        return False
    return bool(2 * labels.per_worker @ (leaning & borne_out(problem, favourite)) > len(labels))


def _leanings(labels: Labels) -> tuple[Ints, Bools, float]:
    """Each worker's favourite answer, whether its share passes the bar, and that bar."""
    even = 1 / len(labels.classes)
    given, bar = answer_counts(labels), even + _LEAN * (1 - even)
    return given.argmax(axis=1), given.max(axis=1) > bar * labels.per_worker, bar


def answer_counts(labels: Labels) -> Floats:
    """How often each worker gave each label. Returns (workers, classes)."""
    return (labels.matrix.T @ np.ones(len(labels.items))).reshape(len(labels.workers), -1)


def without(labels: Labels, workers: Bools) -> Labels:
    """The labels of everyone else. workers: (workers,)."""
    return labels.select(~workers[labels.worker_index]) if workers.any() else labels


def heard(problem: Problem, constant: Bools) -> Problem:
    """The problem without the labels of the `constant` workers."""
    return replace(problem, labels=without(problem.labels, constant)) if constant.any() else problem


def habit_prior(labels: Labels) -> Floats:
    """Weak prior counts, as if each worker ignored the item. Returns (workers, 1, given label)."""
    smoothing = 0.5 / len(labels.classes)
    return (_HABIT_LABELS * normalize(answer_counts(labels) + smoothing) + smoothing)[:, None]


def follow_evidence(
    problem: Problem, posterior: Floats, counts: Floats, prior: Floats | None = None
) -> tuple[Floats, Floats]:
    """Free a worker's estimate from its prior, as far as their checked labels contradict it.

    A pool of like workers is worth dozens of labels, which would rate someone who is wrong 14
    times of 14 as right 4 times in 10. counts, and the `prior` within them: (workers, true class,
    given label). Returns such counts, and the chance (workers,) that the prior is not theirs.
    """
    labels = problem.labels
    if len(labels.classes) < 2:
        return counts, np.zeros(len(counts))
    if prior is None:
        prior = np.maximum(counts - em.expected_confusions(labels, posterior), normalize(counts))
    checked = em.expected_confusions(labels, posterior * problem.checked[:, None])
    own = habit_prior(labels) + em.trusted_counts(problem)  # these are not the pool's, and stand
    lead = (log_evidence(own, checked) - log_evidence(prior, checked)).sum(axis=1)
    outside = expit(lead + logit(_OUTSIDERS))
    return mix(outside, checked + own, counts), outside
