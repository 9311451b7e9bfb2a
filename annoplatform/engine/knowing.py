"""A worker knows the answer or else guesses, after Hovy et al. (2013), MACE.

A guess is the worker's favourite answer, or else like the pool's guesses. That takes three numbers
a worker where a confusion matrix takes classes², so among many classes it can be learned from a few
labels. Only the classes that were given to an item are visited, so the cost follows the labels.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from annoplatform.engine import em
from annoplatform.engine.arrays import Bools, Floats, Ints, normalize, sum_by
from annoplatform.engine.favourites import borne_out, favourites
from annoplatform.engine.labels import Labels
from annoplatform.engine.parameters import Parameters
from annoplatform.engine.problem import Problem

MANY_CLASSES = 10  # past this, a worker seldom gives enough labels to fill a matrix
KNOWS_LITTLE = 0.25  # of the items
_ASSUMED, _ASSUMED_LABELS = 0.7, 10.0  # what a pool knows, before any of its labels overlap
_POOL_LABELS = 2.0  # each worker starts with so many labels like the pool's
_LUCKY_GUESSES = 2.0  # so many may fall on one answer without making it a favourite
_EVEN_GUESSES = 2.0  # the pool starts as if it had guessed each class so often


class Knowledge(NamedTuple):
    knows: Floats  # (workers,) the share of items on which the worker does not guess
    favourite: Ints  # (workers,)
    lean: Floats  # (workers,) the share of guesses that go to the favourite out of habit
    usual_guess: Floats  # (classes,) where the other guesses go
    prevalence: Floats  # (classes,)

    def guess_chances(self, labels: Labels) -> Floats:
        """How likely each label is as a guess. (labels,)"""
        lean = self.lean[labels.worker_index]
        favoured = labels.label_index == self.favourite[labels.worker_index]
        return lean * favoured + (1 - lean) * self.usual_guess[labels.label_index]

    def odds(self, labels: Labels) -> Floats:
        """The odds that each label was known and not guessed, if it is right. (labels,)"""
        return (self.knows / (1 - self.knows))[labels.worker_index] / self.guess_chances(labels)

    def log_likelihoods(self, labels: Labels) -> Floats:
        """log Pr(labels | class), but for a constant of each item. Returns (items, classes)."""
        shape = len(labels.items), len(labels.classes)
        cells = labels.item_index.astype(np.intp) * shape[1] + labels.label_index
        return sum_by(cells, np.log1p(self.odds(labels)), shape[0] * shape[1]).reshape(shape)

    def added_to(self, parameters: Parameters) -> Parameters:
        """A newcomer knows as much as the mean worker, and has no habit."""
        by_worker = {
            "knows": np.append(self.knows, self.knows.mean()),
            "favourite": np.append(self.favourite, 0.0),
            "lean": np.append(self.lean, 0.0),
        }
        shared = {"usual_guess": self.usual_guess, "known_prevalence": self.prevalence}
        return replace(
            parameters,
            by_worker=parameters.by_worker | by_worker,
            shared=parameters.shared | shared,
        )

    @classmethod
    def saved_in(cls, parameters: Parameters, labels: Labels) -> Self | None:
        """For the workers of `labels`. None where the classes are few, or the fit is older."""
        if "knows" not in parameters.by_worker:
            return None
        knows, favourite, lean = (
            parameters.for_workers(name, labels.workers) for name in ("knows", "favourite", "lean")
        )
        by_class = parameters.shared["usual_guess"], parameters.shared["known_prevalence"]
        return cls(knows, favourite.astype(np.intp), lean, *by_class)


class Weighed(NamedTuple):
    support: Floats  # (labels,) the probability of the given class, with this label left out
    sizes: Floats  # (classes,) expected items
    log_likelihood: float


class Ballots:
    """The labels that can be contradicted, by item and class. A lone label shows nothing."""

    def __init__(self, problem: Problem) -> None:
        labels, n_classes = problem.labels, len(problem.labels.classes)
        self.problem = problem
        self.labels = labels = labels.select(problem.checked[labels.item_index])
        cells = labels.item_index.astype(np.intp) * n_classes + labels.label_index
        cells, self._cell = np.unique(cells, return_inverse=True)
        items, self._class = np.divmod(cells, n_classes)
        items, self._starts, self._item = np.unique(items, return_index=True, return_inverse=True)
        gold = np.full(len(labels.items), -1)
        gold[problem.gold_items] = problem.gold_classes
        self._is_open, self._on_gold = gold[items] < 0, gold[labels.item_index] >= 0
        self._right = gold[labels.item_index] == labels.label_index
        self._gold_sizes = np.bincount(problem.gold_classes, minlength=n_classes)

    def weigh(self, knowledge: Knowledge) -> Weighed:
        odds, prevalence = knowledge.odds(self.labels), knowledge.prevalence
        scores = sum_by(self._cell, np.log1p(odds))
        top = np.maximum.reduceat(scores, self._starts) if len(scores) else scores
        unnamed = np.exp(-top)  # the likelihood of a class that nobody gave to the item
        mass = prevalence[self._class] * np.exp(scores - top[self._item])
        excess = mass - prevalence[self._class] * unnamed[self._item]
        total = unnamed + sum_by(self._item, excess)
        share = (mass / total[self._item])[self._cell]
        support = share / (share + (1 - share).clip(0) * (1 + odds))
        support[self._on_gold] = self._right[self._on_gold]
        weight = self._is_open / total
        sizes = sum_by(self._class, excess * weight[self._item], len(prevalence))
        sizes += prevalence * (unnamed @ weight) + self._gold_sizes
        as_guesses = np.log(knowledge.knows[self.labels.worker_index] / odds).sum()
        on_gold = np.log1p(odds[self._right]).sum() + self._gold_sizes @ np.log(prevalence)
        return Weighed(support, sizes, as_guesses + on_gold + (top + np.log(total)) @ self._is_open)


def fit_knowledge(ballots: Ballots, *, even_guesses: bool = False) -> Knowledge:
    """The likelier of two fits by EM.

    An answer that is given often may be a common class, or a habit that many share, and EM does
    not cross from one reading to the other. The first fit suspects nobody of a habit. The second
    suspects those who know little once everyone's favourite is discounted.

    even_guesses: take the pool's guesses as spread evenly, and do not learn where they go.
    """
    active, favourite = ballots.labels.per_worker > 0, favourites(ballots.labels)
    may_lean = active & ~borne_out(ballots.problem, favourite)
    fit_from = partial(_fit_from, ballots, favourite, may_lean, not even_guesses)
    trusting, wary = fit_from(np.zeros_like(active)), fit_from(may_lean)
    suspects = may_lean & (wary.knows < KNOWS_LITTLE)
    if not suspects.any() or suspects[active].all():
        return trusting

    def merit(found: Knowledge) -> float:
        """A habit is a free number, and must earn its place as in the BIC."""
        cost = np.log1p(ballots.labels.per_worker) @ (found.lean > 0) / 2
        return ballots.weigh(found).log_likelihood - float(cost)

    return max(trusting, fit_from(suspects), key=merit)


def _fit_from(
    ballots: Ballots, favourite: Ints, may_lean: Bools, learns: bool, suspects: Bools
) -> Knowledge:
    """EM, from taking the favourite answers of the `suspects` (workers,) for guesses.

    learns: where the pool's guesses go.
    """
    labels, (hits, misses) = ballots.labels, records(ballots.problem)
    worker, n_workers, n_classes = labels.worker_index, len(labels.workers), len(labels.classes)
    favoured = labels.label_index == favourite[worker]

    def maximize(guessed: Floats, sizes: Floats, usual_guess: Floats) -> Knowledge:
        guesses = sum_by(worker, guessed, n_workers)
        known = labels.per_worker - guesses
        usual = (known.sum() + _ASSUMED * _ASSUMED_LABELS) / (len(labels) + _ASSUMED_LABELS)
        seen = labels.per_worker + hits + misses + _POOL_LABELS
        knows = (known + hits + _POOL_LABELS * usual) / seen
        surplus = sum_by(worker, guessed * favoured, n_workers) - guesses * usual_guess[favourite]
        surplus = np.maximum(surplus * may_lean, _LUCKY_GUESSES)
        lean = (surplus - _LUCKY_GUESSES**2 / surplus) / (
            guesses * (1 - usual_guess[favourite]) + 0.1
        )
        return Knowledge(knows, favourite, lean, usual_guess, _prevalence(sizes))

    def step(last: Knowledge) -> Knowledge:
        weighed = ballots.weigh(last)
        guessed = 1 / (1 + weighed.support * last.odds(labels))
        idle = guessed * (1 - favoured * last.lean[worker] / last.guess_chances(labels))
        usual_guess = normalize(
            sum_by(labels.label_index, idle, n_classes) * learns + _EVEN_GUESSES
        )
        return maximize(guessed, weighed.sizes, usual_guess)

    guessed = np.where(favoured, suspects[worker], 1 - _ASSUMED)
    sizes = sum_by(labels.label_index, 1 - guessed, n_classes)
    start = maximize(guessed, sizes, np.full(n_classes, 1 / n_classes))
    quiet = replace(ballots.problem, progress=None, max_iter=None, tol=None)
    return em.iterate(quiet, step, start, lambda s: s.knows, max_iter=50, tol=2e-3).state


def _prevalence(sizes: Floats) -> Floats:
    """One more item in each class, but not at the cost of a class that holds most of them."""
    shares, top = normalize(sizes + 1), sizes.argmax()
    if (own := sizes[top] / (sizes.sum() + 2)) > shares[top]:
        shares *= (1 - own) / (1 - shares[top])
        shares[top] = own
    return shares


def records(problem: Problem) -> tuple[Floats, Floats]:
    """The right and the wrong labels that trust and earlier work count for. Each (workers,).

    Trust is worth as much in all as it is in one row of a matrix, so labels can overturn it.
    """
    seen, missed = em.record_sizes(problem)
    share = em.TRUSTED_WEIGHT / np.maximum(seen, em.TRUSTED_WEIGHT)
    return (seen - missed) * share, missed * share
