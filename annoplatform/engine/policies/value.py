"""What one more label is expected to tell."""

import numpy as np
from scipy.special import entr

from annoplatform.engine import Fit
from annoplatform.engine.arrays import Floats


def label_value(posterior: Floats, confusion: Floats) -> Floats:
    """The expected fall in each item's entropy, in bits, from one label by this worker.

    posterior: (items, classes). confusion: (true class, given label). Returns (items,).
    """
    nats = entr(posterior @ confusion).sum(axis=1) - posterior @ entr(confusion).sum(axis=1)
    return np.maximum(nats, 0) / np.log(2)


def usual_confusion(fit: Fit) -> Floats | None:
    """The confusion matrix of whoever gives the next label: the mean, weighed by work done."""
    if fit.workers.confusion is None or not fit.workers.n_labels.sum():
        return None
    return np.average(fit.workers.confusion, axis=0, weights=fit.workers.n_labels)


def relative_values(fit: Fit) -> Floats:
    """(items,): the value of another label, as a multiple of the first label's on a new item.

    Where there are no classes, the doubt that remains stands in for it.
    """
    confusion = usual_confusion(fit)
    if confusion is None or fit.prevalence is None:
        return 2 * (1 - fit.confidence)
    fresh = label_value(fit.prevalence.mean[None], confusion)[0]
    return label_value(fit.posterior, confusion) / max(fresh, 1e-9)
