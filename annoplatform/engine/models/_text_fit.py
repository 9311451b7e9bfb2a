"""The two steps of EM for the model `text`. Rates have a column for short answers, then words."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from annoplatform.engine import em
from annoplatform.engine.arrays import Bools, Floats, Ints, sum_by
from annoplatform.engine.models._ballots import Ballots
from annoplatform.engine.models._dependence import design_effect
from annoplatform.engine.problem import Problem

_POOL_LABELS = 6.0  # what the pool's rate is worth, as a worker's prior
_WORKER_WORDS = 10.0  # what a worker's rate is worth, as the prior of one transcription
_VARIETIES = np.geomspace(0.25, 64, 33)


class Rates(NamedTuple):
    skill: Floats  # (workers, 2) Pr(right), when not keeping the prefill out of habit
    keeping: Floats  # (workers, 2) Pr(leaves a wrong prefill as it is)
    prefill_right: Floats  # (2,)
    variety: Floats  # (2,) the higher, the less often two mistakes are the same

    @classmethod
    def usual(cls, n_workers: int) -> Self:
        skill, keeping = np.full((n_workers, 2), 0.8), np.full((n_workers, 2), 0.2)
        return cls(skill, keeping, np.full(2, 0.5), np.full(2, 2.0))


@dataclass(frozen=True, eq=False)
class Votes:
    """What the steps need to know of each vote, worked out once."""

    problem: Problem
    ballots: Ballots
    mode: Ints  # (slots,) 1 for a word of a transcription
    column: Ints  # (votes,) a position in a flattened (workers, 2)
    prefill: Ints  # (votes,) the slot's prefilled candidate, or -1
    kept: Bools  # (votes,)
    slots: Ints  # (labels,) how many votes each has
    worth: Floats  # (labels,) how many independent trials each counts as
    backers: Ints  # (candidates,) 0 for a prefill
    typed: Ints  # (slots,) the votes for anything but the prefill

    @classmethod
    def count(cls, problem: Problem, ballots: Ballots) -> Self:
        labels, slot = problem.labels, ballots.slot[ballots.choice]
        mode = ballots.cells.by_word[ballots.cells.slot_item].astype(np.intp)
        prefill = ballots.prefill[slot]
        kept = ballots.choice == prefill
        slots = np.bincount(ballots.label, minlength=len(labels))
        # A label that nothing checks says nothing of its author. The words of one text stand
        # or fall together, so they count for less than their number.
        checked = 1 - 1 / np.maximum(labels.per_item, 1)
        checked[problem.gold_items] = 1
        worth = checked[labels.item_index] * np.sqrt(slots)
        column = labels.worker_index[ballots.label] * 2 + mode[slot]
        backers = np.bincount(ballots.choice[~kept], minlength=len(ballots.slot))
        typed = np.bincount(slot[~kept], minlength=len(mode))
        return cls(problem, ballots, mode, column, prefill, kept, slots, worth, backers, typed)

    def stale(self, posterior: Floats) -> Floats:
        """For each vote, the probability that it was offered a prefill that is wrong."""
        return (self.prefill >= 0) * (1 - posterior[self.prefill])


def candidate_posterior(
    votes: Votes, rates: Rates, earlier: Floats | None, dependence: float = 0.0
) -> Floats:
    """Pr(each candidate is the truth). The rest of a slot's 1 is Pr(nobody is right).

    A worker's other words in a text, judged by `earlier`, say how carefully it was written.
    """
    ballots, slot = votes.ballots, votes.ballots.slot
    skill, keeping = rates.skill.take(votes.column), rates.keeping.take(votes.column)
    if earlier is not None and votes.mode.any():
        tried = 1.0 - votes.kept
        right = earlier[ballots.choice] * tried
        right, tried = (np.bincount(ballots.label, by)[ballots.label] - by for by in (right, tried))
        skill = (_WORKER_WORDS * skill + right) / (_WORKER_WORDS + tried)
    # Scores are log odds against every vote being wrong.
    odds = np.where(votes.kept, 1 + skill * (1 - keeping) / keeping, skill / (1 - skill))
    score = sum_by(ballots.choice, np.log(odds), len(slot))
    score += _coincidence(votes, rates.variety)
    if dependence:
        n_labels = votes.problem.labels.per_item[ballots.cells.slot_item]
        score /= design_effect(n_labels, dependence)[slot]
    offered = ballots.prefill >= 0
    score[ballots.prefill[offered]] += special.logit(rates.prefill_right)[votes.mode[offered]]

    top = np.maximum(np.maximum.reduceat(score, ballots.first), 0)
    weight = np.exp(score - top[slot])
    posterior = weight / (np.bincount(slot, weight) + np.exp(-top))[slot]
    gold = ballots.gold[slot]
    return np.where(gold >= 0, gold == np.arange(len(slot)), posterior)


def _coincidence(votes: Votes, variety: Floats) -> Floats:
    """How unlikely it is that a candidate's backers all made the same mistake, as a log.

    Mistakes follow a Chinese restaurant process, so a tempting one is often repeated.
    """
    slot, backers = votes.ballots.slot, votes.backers
    typed, mode = votes.typed[slot], votes.mode[slot]
    sizes = np.arange(typed.max() + 1)
    rising = special.gammaln(variety[:, None] + sizes)
    repeated = np.log(variety)[:, None] + special.gammaln(np.maximum(sizes, 1))
    score = rising[mode, typed] - rising[mode, typed - backers] - repeated[mode, backers]
    return np.where(backers > 0, score, 0)


def learned_rates(votes: Votes, rates: Rates, posterior: Floats) -> Rates:
    ballots, size = votes.ballots, rates.skill.size
    weight = (votes.worth / votes.slots)[ballots.label]

    def total(values: Floats) -> Floats:
        return sum_by(votes.column, weight * values, size).reshape(-1, 2)

    on_merit = rates.skill * (1 - rates.keeping)
    on_merit /= on_merit + rates.keeping
    right = posterior[ballots.choice] * np.where(votes.kept, on_merit.take(votes.column), 1)
    wrong = (1 - posterior[ballots.choice]) * ~votes.kept
    stale, trust = votes.stale(posterior), votes.problem.trusted[:, None]
    skill = pooled(total(right), total(wrong), 0.8, trust)
    mending = pooled(total(stale * ~votes.kept), total(stale * votes.kept), 0.8, trust)

    offered = (ballots.prefill >= 0) & np.isin(
        np.arange(len(votes.mode)), ballots.slot[ballots.choice]
    )
    mode = votes.mode[offered]
    prefill_right = (np.bincount(mode, posterior[ballots.prefill[offered]], 2) + 1) / (
        np.bincount(mode, minlength=2) + 2
    )
    variety = np.array([_variety(votes, posterior, mode) for mode in (0, 1)])
    return Rates(skill[0] / sum(skill), mending[1] / sum(mending), prefill_right, variety)


def pooled(hits: Floats, misses: Floats, usual: float, trusted: Bools) -> tuple[Floats, Floats]:
    """Each worker's counts, with the pool's rate and any trust added as a prior."""
    trials = hits + misses
    # The busiest workers do not speak for the pool.
    voice = 1 / (trials + _POOL_LABELS)
    pool = ((voice * hits).sum(axis=0) + usual) / ((voice * trials).sum(axis=0) + 1)
    trust, accuracy = em.TRUSTED_WEIGHT * trusted, np.maximum(em.TRUSTED_ACCURACY, pool)
    return (
        hits + _POOL_LABELS * pool + trust * accuracy,
        misses + _POOL_LABELS * (1 - pool) + trust * (1 - accuracy),
    )


def _variety(votes: Votes, posterior: Floats, mode: int) -> float:
    """The posterior mean on a grid, from how many distinct mistakes the wrong votes make."""
    slot, in_mode = votes.ballots.slot, votes.mode == mode
    backed = (votes.backers > 0) & in_mode[slot]
    chance, sizes = posterior[backed], np.arange(votes.typed.max() + 1)
    nobody = 1 - np.bincount(slot[backed], chance, len(in_mode))[in_mode]
    by_size = np.bincount(votes.typed[slot[backed]] - votes.backers[backed], chance, len(sizes))
    by_size = by_size + np.bincount(votes.typed[in_mode], nobody, len(sizes))
    rising = special.gammaln(_VARIETIES[:, None] + sizes) - special.gammaln(_VARIETIES[:, None])
    score = np.sum(1 - chance) * np.log(_VARIETIES) - rising @ by_size
    return float(special.softmax(score - np.log(_VARIETIES / 2) ** 2 / 2) @ _VARIETIES)
