"""Markov chains over many sequences at once, one array operation for each position."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from annoplatform.engine.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Chains:
    """Tokens packed by position, longest chain first, so that each step is a slice."""

    tokens: Ints  # every chain's first token, then every second token, and so on
    steps: list[slice]

    @classmethod
    def pack(cls, order: Ints, opens: Bools) -> Self:
        """order: the tokens in reading order. opens: which of those begin a chain."""
        starts = np.flatnonzero(opens)
        lengths = np.diff(starts, append=len(order))
        position = np.arange(len(order)) - np.repeat(starts, lengths)
        packed = np.lexsort((-np.repeat(lengths, lengths), position))
        edges = [0, *np.cumsum(np.bincount(position)).tolist()]
        return cls(order[packed], [slice(*pair) for pair in pairwise(edges)])

    def links(self) -> list[tuple[slice, slice]]:
        """For each later step: the tokens before it in the chains that go on, and itself."""
        return [
            (slice(before.start, before.start + step.stop - step.start), step)
            for before, step in pairwise(self.steps)
        ]

    def smooth(self, evidence: Floats, transition: Floats) -> tuple[Floats, Floats]:
        """The forward-backward algorithm.

        evidence: (tokens, tags), with the prior included at a chain's first token. Returns the
        posterior (tokens, tags) and the expected count of each transition (from, to).
        """
        ones = np.ones((len(transition), 1))
        local = evidence.take(self.tokens, axis=0)
        forward, links = np.empty_like(local), self.links()
        first = self.steps[0]
        forward[first] = local[first] / (local[first] @ ones)
        for before, step in links:
            joint = local[step] * (forward[before] @ transition)
            total = joint @ ones
            forward[step] = joint / total
            local[step] /= total
        backward, pairs = np.ones_like(local), np.zeros_like(transition)
        for before, step in reversed(links):
            ahead = local[step] * backward[step]
            backward[before] = ahead @ transition.T
            pairs += forward[before].T @ ahead
        posterior = np.empty_like(local)
        posterior[self.tokens] = forward * backward
        return posterior, pairs * transition

    def best_path(self, gains: Floats, allowed: Bools) -> Ints:
        """The tags with the highest sum of `gains` (tokens, tags), by `allowed` moves only."""
        total, links = gains[self.tokens], self.links()
        barred = np.where(allowed, 0, -np.inf)
        came_from = np.zeros(total.shape, np.intp)
        for before, step in links:
            options = total[before, :, None] + barred
            came_from[step] = options.argmax(axis=1)
            total[step] += options.max(axis=1)
        packed = total.argmax(axis=1)
        for before, step in reversed(links):
            packed[before] = np.take_along_axis(came_from[step], packed[step, None], 1)[:, 0]
        path = np.empty_like(packed)
        path[self.tokens] = packed
        return path
