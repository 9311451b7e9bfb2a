"""Keep EM near the vote where labels are too sparse to justify leaving it.

One or two labels an item cannot tell a rare class from a common mistake. Left alone, a pooled
model then drifts to calling every item one class, and every other label a worker's quirk.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit

from annoplatform.engine import em
from annoplatform.engine.arrays import Floats, normalize
from annoplatform.engine.pool import Pool, assumed_pool, improve_pool
from annoplatform.engine.problem import Problem

_MOST_AMPLE_ITEMS = 30  # for two classes; more have more ways to merge
_SKILL_LABELS = 20.0  # with this many, half of a worker's lead over the pool is believed


class Anchor(NamedTuple):
    problem: Problem
    votes: Floats  # (items, classes): prior counts for the prevalence, fading as labels grow
    total: Floats  # (classes,): their sum
    unchecked: float  # the share of labels that no other label and no gold can contradict

    @classmethod
    def of(cls, problem: Problem) -> Self:
        sizes = problem.labels.per_item.astype(float)
        sizes[problem.gold_items] = 0
        weights = (sizes > 0) / sizes.clip(1) ** 2
        # Three labels can tell a rare class from a mistake, so enough of them must prevail.
        ample = sizes >= 3
        most = _MOST_AMPLE_ITEMS * max(len(problem.labels.classes) - 1, 1) ** 2
        weights[ample] *= most / max(weights[ample].sum(), most)
        votes = em.vote_shares(problem) * weights[:, None]
        return cls(
            problem, votes, votes.sum(axis=0), float((sizes == 1).sum() / len(problem.labels))
        )

    @property
    def allows_sampling(self) -> bool:
        """Whether to run Gibbs chains, which have no anchor and drift if most labels are alone."""
        problem = self.problem
        wanted = problem.sample is not False and len(problem.labels.classes) > 1
        return wanted and self.unchecked <= 0.5

    def prevalence(self, posterior: Floats) -> Floats:
        """posterior: (items, classes)."""
        return normalize(self.problem.informed @ posterior + self.total + 1)

    def improve_pool(self, pool: Pool, counts: Floats, assumed: Pool | None = None) -> Pool:
        """As `pool.improve_pool`, but unchecked labels leave the pool's mean as assumed."""
        assumed = assumed or assumed_pool(len(pool.scale))
        mean, scale = improve_pool(pool, counts, assumed)
        return Pool(normalize(mean + self.unchecked * assumed.mean), scale)

    def priors_by_skill(self, pool: Pool, counts: Floats) -> Floats:
        """The pool's prior counts for each worker, moved by how they do on all classes together.

        With few labels of each class, being good at the others is the best hint. Unchecked labels
        give no such hint. counts and the result: (workers, true class, given label).
        """
        sizes = counts.sum(axis=2)
        total = sizes.sum(axis=1)
        usual = ((sizes @ pool.mean.diagonal() + 1e-3) / (total + 2e-3)).clip(1e-6, 1 - 1e-6)
        own = (np.einsum("wkk->w", counts) + _SKILL_LABELS * usual) / (total + _SKILL_LABELS)
        odds = np.exp((logit(own) - logit(usual)) * (1 - self.unchecked))
        tilt = np.where(np.eye(len(pool.scale)), odds[:, None, None], 1)
        return normalize(pool.mean * tilt) * pool.scale[:, None]
