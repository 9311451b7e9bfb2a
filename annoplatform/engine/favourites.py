"""Each worker's commonest answer, and whether their items account for it."""

import numpy as np

from annoplatform.engine.arrays import Bools, Ints, sum_by
from annoplatform.engine.labels import Labels
from annoplatform.engine.problem import Problem

_LIKE_LABELS = 20.0


def favourites(labels: Labels) -> Ints:
    """Each worker's commonest label, without a table of workers by classes."""
    pairs = labels.worker_index.astype(np.intp) * len(labels.classes) + labels.label_index
    pairs, counts = np.unique(pairs, return_counts=True)
    most = np.zeros(len(labels.workers), np.intp)
    worker, given = np.divmod(pairs, len(labels.classes))
    np.maximum.at(most, worker, counts * len(labels.classes) + given)
    return most % len(labels.classes)


def borne_out(problem: Problem, favourite: Ints) -> Bools:
    """Whose favourite answer (workers,) the others give too, on the same items. (workers,)

    A sorted file hands a worker a run of like items, and their answers look just like a habit. But
    beside a habit, the other labels are no more often that answer than labels are anywhere.
    """
    labels, n_classes = problem.labels, len(problem.labels.classes)
    rows = np.flatnonzero(labels.label_index == favourite[labels.worker_index])
    item, worker = labels.item_index[rows], labels.worker_index[rows]
    cells = labels.item_index.astype(np.intp) * n_classes + labels.label_index
    ordered = np.sort(cells)
    same = np.searchsorted(ordered, cells[rows], "right") - np.searchsorted(ordered, cells[rows])
    gold = np.full(len(labels.items), -1)
    gold[problem.gold_items] = problem.gold_classes
    others = np.maximum(labels.per_item[item] - 1, 1)
    agreeing = np.where(gold[item] < 0, (same - 1) / others, gold[item] == favourite[worker])
    met = sum_by(worker, problem.checked[item], len(favourite))
    agreed = sum_by(worker, agreeing, len(favourite))
    bar = (1 + np.bincount(labels.label_index, minlength=n_classes)[favourite] / len(labels)) / 2
    # A few labels could pass by luck, so each worker starts like the others who lean as they do.
    like = 2 * favourite + (np.bincount(worker, minlength=len(bar)) > bar * labels.per_worker)
    usual = (sum_by(like, agreed) / np.maximum(sum_by(like, met), 1))[like]
    return agreed + _LIKE_LABELS * usual > bar * (met + _LIKE_LABELS)
