"""Rate workers by how much they know, where their confusion matrices are too thin to tell.

Each label is set against the other labels on its item. Set against a posterior that it helped to
make, it would vouch for itself: with two labels an item, a guesser would seem right half the time.
"""

from typing import NamedTuple

import numpy as np

from annoplatform.engine.arrays import Floats, Ints, normalize, softmax, sum_by
from annoplatform.engine.knowing import MANY_CLASSES, Ballots, Knowledge, records
from annoplatform.engine.labels import Labels

# The share of items that a spammer may still know. With none allowed, someone who flips coins
# would be as likely above chance as below it, however many labels they gave.
SPAMMER_SKILL = 0.1

_AMPLE_LABELS = 10  # in one row, where they outweigh its prior
_STEP = 0.02
_SKILLS = np.arange(_STEP / 2, 1, _STEP)
# What is assumed of a crowd before seeing it: a tenth guess, and the others mostly know.
_USUAL_CROWD = 0.1 * normalize(np.exp(-50 * _SKILLS)) + 0.9 * normalize(
    _SKILLS**3 * (1 - _SKILLS) ** 0.25 + 0.01
)
_USUAL_CROWD_WORKERS = 8


class Rating(NamedTuple):
    """Each is (workers,)."""

    accuracy: Floats
    variance: Floats
    p_spammer: Floats


def few_labels_a_row(labels: Labels, prevalence: Floats) -> bool:
    """Whether, among many classes, a typical worker has met a typical class only a few times."""
    if len(prevalence) <= MANY_CLASSES:
        return False
    busy = labels.per_worker[labels.per_worker > 0]
    return bool(np.median(busy) * np.median(prevalence) < _AMPLE_LABELS)


def rows_are_thin(labels: Labels, prevalence: Floats) -> bool:
    """Whether the classes are so many that a matrix cannot rate a worker.

    Each row has its own prior, and together they outweigh the labels: among 200 classes, someone
    who guesses 80 times would be rated 67% right. One common class does not fill the other rows.
    """
    spread = len(prevalence) > MANY_CLASSES and prevalence @ prevalence < 1 / MANY_CLASSES
    return bool(spread) or few_labels_a_row(labels, prevalence)


def rate(ballots: Ballots, knowledge: Knowledge) -> Rating:
    """From a posterior over each worker's skill, under a prior learned from the crowd."""
    likelihood = _skill_likelihood(ballots, knowledge)
    seen, crowd = likelihood[ballots.labels.per_worker > 0], _USUAL_CROWD
    for _ in range(10):
        found = crowd * (seen.T @ (1 / (seen @ crowd)))
        crowd = normalize(found + _USUAL_CROWD_WORKERS * _USUAL_CROWD)
    belief = normalize(likelihood * crowd)
    skill = belief @ _SKILLS
    variance = belief @ _SKILLS**2 - skill**2 + _STEP**2 / 12
    lean, prevalence = knowledge.lean, knowledge.prevalence
    luck = lean * prevalence[knowledge.favourite]  # the chance that a guess is right
    luck += (1 - lean) * (prevalence @ knowledge.usual_guess)
    accuracy = skill + (1 - skill) * luck
    # A worker who only guesses has been lucky on more or fewer items, too.
    variance = variance * (1 - luck) ** 2
    variance += (1 - skill) * luck * (1 - luck) / (ballots.labels.per_worker + 2)
    return Rating(accuracy, variance, (belief @ (_SKILLS < SPAMMER_SKILL)).clip(0, 1))


def _skill_likelihood(ballots: Ballots, knowledge: Knowledge) -> Floats:
    """(workers, skills), each row scaled to sum to 1."""
    labels, (hits, misses) = ballots.labels, records(ballots.problem)
    lead = ballots.weigh(knowledge).support / knowledge.guess_chances(labels) - 1
    logs = log_likelihood_of(_SKILLS, labels.worker_index, lead, len(labels.workers))
    return softmax(logs + np.outer(hits, np.log(_SKILLS)) + np.outer(misses, np.log1p(-_SKILLS)))


def log_likelihood_of(skills: Floats, worker: Ints, lead: Floats, n_workers: int) -> Floats:
    """Returns (workers, skills), against that of guessing.

    worker, lead: (labels,). A lead of 2 is a label thrice as likely if known as if guessed.
    """
    return np.column_stack([sum_by(worker, np.log1p(skill * lead), n_workers) for skill in skills])
