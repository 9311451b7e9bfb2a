"""Build the parts of a `Fit` from a model's posterior."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from annoplatform.engine import em, habits, rating
from annoplatform.engine.arrays import Floats, normalize, row_max
from annoplatform.engine.knowing import Ballots, Knowledge, fit_knowledge
from annoplatform.engine.labels import Labels
from annoplatform.engine.parameters import Parameters
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit, Interval, ItemEstimates, WorkerEstimates

TAILS = (0.025, 0.975)


def beta_interval(hits: Floats, misses: Floats) -> Interval[Floats]:
    """The mean and 95% interval of Beta(hits, misses)."""
    hits, misses = np.maximum(hits, 1e-9), np.maximum(misses, 1e-9)
    mean = hits / (hits + misses)
    low, high = (special.betaincinv(hits, misses, tail) for tail in TAILS)
    return Interval(mean, np.fmin(low, mean), np.fmax(high, mean))


def share_interval(mean: Floats, variance: Floats) -> Interval[Floats]:
    """The interval of a share in [0, 1], from the beta distribution with these moments."""
    size = np.clip(mean * (1 - mean) / np.maximum(variance, 1e-18) - 1, 0.1, 1e9)
    return beta_interval(mean * size, (1 - mean) * size)


def draws_interval(draws: Floats) -> Interval[Floats]:
    """Summarise draws along the first axis."""
    low, high = np.quantile(draws, TAILS, axis=0).astype(float)
    return Interval(draws.mean(axis=0, dtype=float), low, high)


def pick(interval: Interval[Floats], index: Any = ()) -> Interval[float]:
    """One entry of an interval of arrays, as plain numbers."""
    return Interval(*(float(np.asarray(part)[index]) for part in interval))


def summarise(draws: Floats) -> Interval[float]:
    """Summarise draws of one number."""
    return pick(draws_interval(draws.ravel()))


def rate_classes(labels: Labels) -> dict[str, int]:
    """For two classes, the true class that each of sensitivity and specificity is about."""
    if labels.positive is None:
        return {}
    positive = labels.classes.index(labels.positive)
    return {"sensitivity": positive, "specificity": 1 - positive}


def item_estimates(labels: Labels, posterior: Floats) -> ItemEstimates:
    """posterior: (items, classes)."""
    label = np.array(labels.classes, dtype=object)[posterior.argmax(axis=1)]
    return ItemEstimates(labels.items, labels.classes, posterior, label, row_max(posterior))


def spammer_ceiling(n_classes: int) -> float:
    """The most that a spammer's recalls sum to. Whoever ignores the item has a sum of 1."""
    return 1 + rating.SPAMMER_SKILL * (n_classes - 1)


def worker_estimates(labels: Labels, counts: Floats, prevalence: Floats) -> WorkerEstimates:
    """Summarise Dirichlet posteriors over the rows of each worker's confusion matrix.

    counts: (workers, true class, given label), prior included. prevalence: (classes,).
    """
    totals, hits = counts.sum(axis=2), np.einsum("wkk->wk", counts)
    recall = hits / totals
    variance = recall * (1 - recall) / (totals + 1)
    lead = recall.sum(axis=1) - spammer_ceiling(len(prevalence))
    margin = lead / np.sqrt(variance.sum(axis=1) + 1e-18)
    rates = {
        name: beta_interval(hits[:, row], totals[:, row] - hits[:, row])
        for name, row in rate_classes(labels).items()
    }
    return WorkerEstimates(
        ids=labels.workers,
        n_labels=labels.per_worker,
        accuracy=share_interval(recall @ prevalence, variance @ prevalence**2),
        p_spammer=special.ndtr(-margin),
        confusion=counts / totals[..., None],
        **rates,
    )


def pool_estimates(workers: WorkerEstimates) -> dict[str, Interval[float]]:
    """The mean worker's accuracy and, for two classes, sensitivity and specificity."""
    pool = {}
    for name in ("accuracy", "sensitivity", "specificity"):
        if (rate := getattr(workers, name)) is not None:
            own_variance = np.mean(((rate.high - rate.low) / 3.92) ** 2)
            variance = (rate.mean.var() + own_variance) / len(rate.mean)
            pool[name] = pick(share_interval(rate.mean.mean(), variance))
    return pool


def prevalence_estimate(posterior: Floats) -> Interval[Floats]:
    """The classes' shares. The less the labels say about the items, the wider the interval."""
    n_items = len(posterior)
    share = np.ones(n_items) @ posterior / n_items
    spread = np.einsum("ik,ik->k", posterior, posterior) / n_items - share**2
    most = share * (1 - share)
    # A class with no items has no spread of its own, and is taken to be as plain as the others.
    usual = (spread.sum() + 1e-12) / (most.sum() + 1e-12)
    size = n_items * np.clip((spread + usual / n_items) / (most + 1 / n_items), 0, 1)
    _, low, high = beta_interval(size * share + 0.5, size * (1 - share) + 0.5)
    return Interval(share, np.minimum(low, share), np.maximum(high, share))


def confusion_parameters(problem: Problem, confusion: Floats, prevalence: Floats) -> Parameters:
    """Parameters for `rescore_by_confusion`, in which a newcomer is the mean worker."""
    table = np.concatenate([confusion, confusion.mean(axis=0, keepdims=True)])
    return problem.parameters(by_worker={"confusion": table}, shared={"prevalence": prevalence})


def rescore_by_confusion(problem: Problem, parameters: Parameters) -> ItemEstimates:
    """The rescoring of any model that has none of its own."""
    confusion = parameters.for_workers("confusion", problem.labels.workers)
    posterior = em.class_posterior(problem, confusion, parameters.shared["prevalence"])
    return item_estimates(problem.labels, posterior)


def build_fit(problem: Problem, items: ItemEstimates, **fields: Any) -> Fit:
    """A `Fit` from its parts. `fields` must hold `workers` and `parameters`."""
    if "pool" not in fields:
        fields["pool"] = pool_estimates(fields["workers"])
    return Fit(
        **vars(items), model=problem.model, labels=problem.labels, gold=problem.gold, **fields
    )


def categorical_fit(
    problem: Problem,
    posterior: Floats,
    counts: Floats | None = None,
    *,
    pooled: bool = False,
    **fields: Any,
) -> Fit:
    """A whole `Fit` from a posterior (items, classes). `fields` set or replace any other part.

    counts: (workers, true class, given label), prior included; by default the expected
    confusions with light smoothing. pooled: they are drawn to the pool's, which a worker's
    rating then leaves if their labels contradict it.
    """
    labels = problem.labels
    if counts is None:
        counts = em.expected_confusions(labels, posterior) + em.trusted_counts(problem)
        counts += 2 * em.one_coin(0.7, len(labels.classes))
    if "prevalence" not in fields:
        fields["prevalence"] = prevalence_estimate(
            posterior if problem.informed.all() else posterior[problem.informed]
        )
    prevalence = fields["prevalence"].mean
    if "parameters" not in fields:
        fields["parameters"] = confusion_parameters(problem, normalize(counts), prevalence)
    if "workers" not in fields:
        rated = habits.follow_evidence(problem, posterior, counts)[0] if pooled else counts
        if rating.rows_are_thin(labels, prevalence):
            fields |= _by_knowledge(problem, fields["parameters"], normalize(rated))
        else:
            fields["workers"] = worker_estimates(labels, rated, prevalence)
    return build_fit(problem, item_estimates(labels, posterior), **fields)


def fit_without_confusion(problem: Problem, items: ItemEstimates, parameters: Parameters) -> Fit:
    """A `Fit` for classes too many for confusion matrices: a worker has only an accuracy."""
    prevalence = prevalence_estimate(items.posterior[problem.informed])
    fields = _by_knowledge(problem, parameters, None)
    return build_fit(problem, items, prevalence=prevalence, **fields)


def rated_by_knowledge(problem: Problem, result: Fit) -> Fit:
    """The fit, with its workers and their pool rated without their matrices."""
    fields = _by_knowledge(problem, result.parameters, result.workers.confusion)
    return replace(result, pool=pool_estimates(fields["workers"]), **fields)


def _by_knowledge(
    problem: Problem, parameters: Parameters, confusion: Floats | None
) -> dict[str, Any]:
    """`workers`, and the `parameters` from which the policies judge them on the same evidence."""
    labels, ballots = problem.labels, Ballots(problem)
    knowledge = Knowledge.saved_in(parameters, labels) or fit_knowledge(ballots)
    mean, variance, p_spammer = rating.rate(ballots, knowledge)
    accuracy = share_interval(mean, variance)
    workers = WorkerEstimates(
        labels.workers, labels.per_worker, accuracy, p_spammer, confusion=confusion
    )
    return {"workers": workers, "parameters": knowledge.added_to(parameters)}


def normal_interval(mean: Floats, sd: Floats) -> Interval[Floats]:
    margin = special.ndtri(TAILS[1]) * sd
    return Interval(mean, mean - margin, mean + margin)


def interval_columns(name: str, interval: Interval[Floats]) -> dict[str, Floats]:
    """Columns for `item_details` or `worker_details`."""
    return {name: interval.mean, f"{name}_low": interval.low, f"{name}_high": interval.high}
