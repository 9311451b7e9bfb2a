"""Simulated crowds in which some workers are not honest."""

from typing import NamedTuple

import numpy as np

from annoplatform.engine import Fit, Labels, fit, rescore, simulate


class Case(NamedTuple):
    labels: Labels
    truth: np.ndarray  # positions in `labels.classes`

    def accuracy(self, posterior: np.ndarray) -> float:
        return float(np.mean(posterior.argmax(axis=1) == self.truth))

    def gold(self, items: np.ndarray) -> dict[int, str]:
        return {int(item): self.labels.classes[self.truth[item]] for item in items}


def crowd(
    seed: int,
    *,
    shared: str = "nothing",
    fidelity: float = 1.0,
    bad: int = 3,
    workers: int = 8,
    items: int = 400,
    per_item: int = 3,
    classes: int = 2,
    accuracy: float = 0.85,
    prevalence: float | None = None,
) -> Case:
    """Honest workers, of whom the first `bad` give a `shared` answer with chance `fidelity`.

    shared: "constant", the last class; "arbitrary", a random class for each item; "truth"; or
    "nothing". Where they depart from it, and where the honest err, any other class is as likely.
    """
    drawn = simulate(items, workers, per_item, classes=classes, prevalence=prevalence, seed=seed)
    item, worker = drawn.labels.item_index, drawn.labels.worker_index
    rng = np.random.default_rng([seed, 1])
    sheet = {
        "constant": np.full(items, classes - 1),
        "arbitrary": rng.integers(classes, size=items),
    }.get(shared, drawn.truth)
    copies = (worker < bad) & (shared != "nothing")
    slips = rng.random(len(item)) > np.where(copies, fidelity, accuracy)
    given = np.where(copies, sheet[item], drawn.truth[item])
    given = (given + slips * rng.integers(1, classes, len(item))) % classes
    return Case(Labels.from_arrays(item, worker, given, classes=range(classes)), drawn.truth)


def mixed_crowd(
    seed: int,
    classes: int,
    workers: int,
    bad: int,
    items: int,
    *,
    per_item: int = 2,
    constant: float = 0.0,
    skew: float = 0.0,
) -> Case:
    """Workers who know 80% of the items, but for the first `bad`, who ignore them.

    constant: how often those give the last class, and not any. skew: the prevalence of the class
    of rank `n` goes as 1 / n^skew.
    """
    rng, shares = np.random.default_rng(seed), np.arange(1.0, classes + 1) ** -skew
    truth = rng.choice(classes, items, p=shares / shares.sum())
    item = np.arange(items).repeat(per_item)
    worker = rng.random((items, workers)).argsort(axis=1)[:, :per_item].ravel()
    chance, guess = rng.random(len(item)), rng.integers(classes, size=len(item))
    honest = np.where(chance < 0.8, truth[item], guess)
    given = np.where(worker < bad, np.where(chance < constant, classes - 1, guess), honest)
    return Case(Labels.from_arrays(item, worker, given, classes=range(classes)), truth)


def sorted_crowd(seed: int, classes: int, items: int = 900, batch: int = 30) -> Case:
    """A file sorted by class. Each batch goes to three workers of its own, who are 90% right."""
    rng = np.random.default_rng(seed)
    truth, (item, seat) = np.arange(items) * classes // items, np.divmod(np.arange(3 * items), 3)
    slips = (rng.random(len(item)) > 0.9) * rng.integers(1, classes, len(item))
    worker, given = item // batch * 3 + seat, (truth[item] + slips) % classes
    return Case(Labels.from_arrays(item, worker, given, classes=range(classes)), truth)


def live(labels: Labels, steps: int = 20, **options: object) -> tuple[np.ndarray, Fit]:
    """Refit from a warm start as items arrive; the last items get only the quick update."""
    result = None
    for end in np.linspace(0, len(labels.items), steps + 1)[1:-1]:
        start = None if result is None else result.parameters
        result = fit(labels.select(labels.item_index < end), warm_start=start, **options)
    return rescore(labels, result.parameters).posterior, result
