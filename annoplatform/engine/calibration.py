"""Blend three views of the labels into probabilities that can be taken at their word.

Labels on one item are not independent: a hard item fools everyone at once. So each view is made
more cautious, the views are averaged, and a small share is left for the crowd being wrong as one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annoplatform.engine.arrays import Floats, Ints, normalize, row_max, safe_log, softmax

_GOLD_LIMIT = 2000  # more gold items than this would only slow the choice of a blend


class Views(NamedTuple):
    """What the three views make of some items, before any caution."""

    n_labels: Ints  # (items,) but for constant answers, which only the pooled view reads
    pooled: Floats  # (items, classes) log likelihoods under pooled confusion matrices
    subtyped: Floats  # (items, classes × subtypes) log likelihoods
    shares: Floats  # (items, classes) of the weighted vote
    prevalence: Floats  # (classes,)
    base_shares: Floats  # (classes,) the weighted vote's mean shares
    subtype_log_prior: Floats  # (classes × subtypes,)
    confusable: Floats  # (classes, classes) each row the classes that get mixed up with one
    # Among many classes there is a fourth view, in which a worker knows or guesses.
    known: Floats | None = None  # (items, classes) log likelihoods
    known_prevalence: Floats | None = None  # (classes,)

    def of(self, items: Ints | slice) -> "Views":
        by_item = ("n_labels", "pooled", "subtyped", "shares")
        part = self._replace(**{name: getattr(self, name)[items] for name in by_item})
        return part if self.known is None else part._replace(known=self.known[items])


class Blend(NamedTuple):
    """The defaults serve all data; `benchmarks/quality.py --leave-one-out` checks them."""

    correlation: float = 0.17  # n labels count as n / (1 + correlation × (n − 1))
    vote_power: float = 2.6  # sharpens the weighted vote's shares into probabilities
    vote_doubt: float = 1.0  # ... but by only n / (n + vote_doubt) of that, for n labels
    slip: float = 0.05  # the share of belief that is moved to confusable classes
    subtype_weight: float = 1.0  # beside 1 for the pooled view; only gold changes these two
    vote_weight: float = 1.0
    known_share: float = 0.0  # of the belief, for the fourth view; it follows the labels a row


def blend_views(views: Views, blend: Blend) -> Floats:
    """Returns the posterior (items, classes)."""
    n_labels, n_classes = views.n_labels[:, None], len(views.prevalence)
    discount = _discount(n_labels, blend)
    total = softmax(views.pooled * discount + safe_log(views.prevalence))
    by_subtype = softmax(views.subtyped * discount + views.subtype_log_prior)
    by_subtype = by_subtype.reshape(len(total), n_classes, -1)
    by_class = by_subtype @ np.ones(by_subtype.shape[2])
    usual = softmax(views.subtype_log_prior[None]).reshape(n_classes, -1).sum(axis=1)
    # Subtypes explain how an item's labels go together, so a lone label has no use for them.
    weight = blend.subtype_weight * (1 - 1 / np.maximum(n_labels, 1))
    total += weight * _keep_rare(by_class, usual, views.prevalence)
    voted = sharpen(views.shares, views.n_labels, blend)
    total += blend.vote_weight * _keep_rare(voted, views.base_shares, views.prevalence)
    posterior = normalize(total)
    if views.known is not None and views.known_prevalence is not None:
        known = cautious(views.known, views.known_prevalence, views.n_labels, blend)
        posterior += blend.known_share * (known - posterior)
    posterior = (1 - blend.slip) * posterior + blend.slip * (posterior @ views.confusable)
    unheard = views.n_labels == 0  # with no label at all, this leaves the prevalence
    posterior[unheard] = softmax(views.pooled[unheard] + safe_log(views.prevalence))
    return posterior


def cautious(log_likelihoods: Floats, prevalence: Floats, n_labels: Ints, blend: Blend) -> Floats:
    """Bayes' rule for labels that are not quite independent. Returns (items, classes)."""
    return softmax(log_likelihoods * _discount(n_labels[:, None], blend) + safe_log(prevalence))


def _discount(n_labels: Ints, blend: Blend) -> Floats:
    return 1 / (1 + blend.correlation * np.maximum(n_labels - 1, 0))


def _keep_rare(posterior: Floats, usual: Floats, prevalence: Floats) -> Floats:
    """Shrink a class that a view finds (`usual`) more than twice as often as it occurs.

    Of two classes, most votes for a rare one are mistakes, which only the pooled view notices.
    Among more classes, one that it finds rare has as often been merged with a neighbour.
    """
    if len(prevalence) != 2:
        return posterior
    return normalize(posterior * np.minimum(1, 2 * prevalence / (usual + 1e-12)))


def sharpen(shares: Floats, n_labels: Ints, blend: Blend) -> Floats:
    """Turn a weighted vote's shares (items, classes) into probabilities."""
    power = blend.vote_power * n_labels / (n_labels + blend.vote_doubt)
    return normalize((shares / row_max(shares)[:, None]) ** power[:, None])


def confusable_classes(shares: Floats) -> Floats:
    """Row `k`: the mean shares (classes,) of the items that have a share of class `k`."""
    # A few imagined items of no clear class keep a young, unanimous project from certainty.
    return normalize(shares.T @ shares + 6 / shares.shape[1] ** 2)


def blend_for_gold(views: Views, gold_items: Ints, gold_classes: Ints, usual: Blend) -> Blend:
    """The likeliest blend given the gold items, each scored as if it were not gold."""
    usable = np.flatnonzero(views.n_labels[gold_items] > 0)
    if not len(usable):
        return usual
    usable = usable[np.argsort(gold_items[usable])][:: -(-len(usable) // _GOLD_LIMIT)]
    gold_views, truth = views.of(gold_items[usable]), gold_classes[usable]

    def log_posterior(candidate: tuple[Blend, float]) -> float:
        right = blend_views(gold_views, candidate[0])[np.arange(len(truth)), truth]
        return float(safe_log(right).sum()) + candidate[1]

    return max(_candidates(usual), key=log_posterior)[0]


def _candidates(usual: Blend) -> Iterator[tuple[Blend, float]]:
    """Blends with their log prior: more or less cautious, and leaning to one view or none."""
    for log_caution in np.linspace(-3, 1.5, 10):
        caution = float(np.exp(log_caution))
        blend = usual._replace(correlation=usual.correlation * caution, slip=usual.slip * caution)
        log_prior = -(float(log_caution) ** 2)
        yield blend, log_prior
        for subtype, vote in ((0.05, 0.05), (5.0, 1.0), (1.0, 5.0)):
            yield blend._replace(subtype_weight=subtype, vote_weight=vote), log_prior - 3
        for share in (0.05, 0.95) if usual.known_share else ():
            yield blend._replace(known_share=share), log_prior - 3
