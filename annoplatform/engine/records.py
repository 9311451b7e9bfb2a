"""Start a returning worker from their record in earlier projects."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from annoplatform.engine import em
from annoplatform.engine.arrays import Floats

# Another project asks another question, so even a long record is soon outweighed by new work.
_MOST_LABELS = 40.0


class WorkerRecord(NamedTuple):
    """What one earlier fit learned about one worker."""

    confusion: Floats  # (true class, given label), in that fit's classes
    n_labels: int


def worker_priors(
    records: Mapping[Any, Iterable[WorkerRecord]], n_classes: int
) -> dict[Any, Floats]:
    """Make the `worker_priors` of a fit with `n_classes` from each worker's earlier records.

    What carries over is how far the worker stood between chance and perfection. A leaning to one
    answer does not, as "yes" means something else in another project.
    """
    priors = {}
    for worker, earlier in records.items():
        usable = [one for one in earlier if one.n_labels > 0 and len(one.confusion) > 1]
        if not usable:
            continue
        sizes = np.array([one.n_labels for one in usable], float)
        skill = np.average([_skill(one.confusion) for one in usable], weights=sizes)
        accuracy = skill + (1 - skill) / n_classes
        counts = em.one_coin(accuracy, n_classes) * sizes.sum() / n_classes
        priors[worker] = discount(counts, _MOST_LABELS / n_classes)
    return priors


def discount(counts: Floats, most: float) -> Floats:
    """Shrink each row of counts smoothly, so that none sums to more than `most`."""
    return counts * (most / (most + counts.sum(axis=-1, keepdims=True)))


def _skill(confusion: Floats) -> float:
    """0 at chance and 1 when perfect. Having misread one task does not turn the next around."""
    return float(np.clip((np.trace(confusion) - 1) / (len(confusion) - 1), 0, 1))
