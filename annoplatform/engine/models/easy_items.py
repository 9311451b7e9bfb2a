"""Some items are easy, and everyone gets them right (Espeland & Handelman 1989).

class[item] ~ Categorical(prevalence)
easy[item] ~ Bernoulli(easy_share[class[item]])
label = class[item] if the item is easy, else as in `hierarchical`

Workers' accuracies are reported over all items, so that they compare with other models'.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from annoplatform.engine import em, gibbs, sampling, summaries
from annoplatform.engine.anchor import Anchor
from annoplatform.engine.arrays import Floats, Ints, draw_columns, normalize, safe_log, softmax
from annoplatform.engine.labels import Labels
from annoplatform.engine.parameters import Parameters
from annoplatform.engine.pool import Pool, assumed_pool, sample_pool
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit, Interval
from annoplatform.errors import InputError

_PRIOR_EASY, _PRIOR_HARD = 1.0, 2.0  # each class's share of easy items is Beta of these


class _Estimate(NamedTuple):
    posterior: Floats  # (items, classes)
    easy: Floats  # (items, classes): the part of `posterior` in which the item is easy
    pool: Pool  # on items that are not easy
    counts: Floats  # (workers, true class, given label) on those, prior included


def fit(problem: Problem, *, chains: int = 4, draws: int | None = None) -> Fit:
    """`draws` is for each chain; by default there are as many as convergence takes."""
    em.require_few_classes(problem)
    labels = problem.labels
    if labels.per_item.max() < 2:
        raise InputError(
            "The model 'easy-items' tells easy items by the agreement on them, and no item has two "
            "labels. Use 'hierarchical'.",
            field="model",
        )
    if (notes := sampling.too_slow(problem, draws)) or not Anchor.of(problem).allows_sampling:
        result, share = _approximate(problem)
    else:
        result, share = _sample(problem, chains, draws)
    shared = result.parameters.shared | {"easy_share": share.mean}
    parameters = replace(result.parameters, shared=shared)
    by_class = {name: summaries.pick(share, k)._asdict() for k, name in enumerate(labels.classes)}
    return replace(
        result,
        parameters=parameters,
        warnings=(*notes, *result.warnings),
        item_details={"probability_easy": _from_parameters(problem, parameters)[1].sum(axis=1)},
        details={"share of easy items": by_class},
    )


def log_joint(problem: Problem, parameters: Parameters) -> Floats:
    labels, share = problem.labels, parameters.shared["easy_share"]
    hard = _on_hard_items(parameters.for_workers("confusion", labels.workers), share)
    either = _given_class(labels, _unanimous(labels), hard, share)[0]
    return either + safe_log(parameters.shared["prevalence"])


def simulate_labels(fit: Fit, rng: np.random.Generator) -> Ints:
    """Labels by the same workers on fresh items, for the fit check."""
    labels, shared = fit.labels, fit.parameters.shared
    prevalence, share = shared["prevalence"], shared["easy_share"]
    confusion = fit.parameters.by_worker["confusion"]
    if (kept := fit.draws) is not None:
        chain, draw = rng.integers(kept.confusion.shape[:2])
        at = chain, draw * kept.thinning
        share = np.array([kept.traces[_trace_name(name)][at] for name in labels.classes])
        prevalence, confusion = kept.prevalence[at], kept.confusion[chain, draw]
    truth = rng.choice(len(share), len(labels.items), p=prevalence)
    easy = (rng.random(len(truth)) < share[truth])[labels.item_index]
    truth = truth[labels.item_index]
    rows = labels.worker_index * len(share) + truth
    return np.where(easy, truth, draw_columns(_on_hard_items(confusion, share), rows, rng))


def _trace_name(class_name: str) -> str:
    return f"easy share of {class_name}"


def _unanimous(labels: Labels) -> Floats:
    """1 where no label on the item contradicts the class: (items, classes)."""
    return (em.vote_counts(labels) == labels.per_item[:, None]).astype(float)


def _on_all_items(hard: Floats, share: Floats) -> Floats:
    """hard: (..., true class, given label). share: (..., true class)."""
    return hard + share[..., None] * (np.eye(share.shape[-1]) - hard)


def _on_hard_items(overall: Floats, share: Floats) -> Floats:
    return normalize((overall - np.diag(share)).clip(1e-9))


def _given_class(
    labels: Labels, unanimous: Floats, hard: Floats, share: Floats
) -> tuple[Floats, Floats]:
    """log Pr(labels | class) and log Pr(labels, easy | class). Both are (items, classes)."""
    as_hard = em.log_likelihoods(labels, safe_log(hard)) + safe_log(1 - share)
    as_easy = np.where(unanimous, safe_log(share), -np.inf)
    return np.logaddexp(as_hard, as_easy), as_easy


def _expect(
    problem: Problem, unanimous: Floats, hard: Floats, prevalence: Floats, share: Floats
) -> tuple[Floats, Floats]:
    """The posterior, and the part of it in which the item is easy. Both are (items, classes)."""
    either, as_easy = _given_class(problem.labels, unanimous, hard, share)
    posterior = problem.clamp(softmax(either + safe_log(prevalence)))
    return posterior, posterior * np.exp(as_easy - either)


def _from_parameters(problem: Problem, parameters: Parameters) -> tuple[Floats, Floats]:
    share, prevalence = parameters.shared["easy_share"], parameters.shared["prevalence"]
    hard = _on_hard_items(parameters.for_workers("confusion", problem.labels.workers), share)
    return _expect(problem, _unanimous(problem.labels), hard, prevalence, share)


def _fast_fit(problem: Problem) -> em.Outcome[_Estimate]:
    labels, record, anchor = problem.labels, em.trusted_counts(problem), Anchor.of(problem)
    unanimous, labelled = _unanimous(labels), labels.per_item > 0

    def step(last: _Estimate) -> _Estimate:
        counts = em.expected_confusions(labels, (last.posterior - last.easy).clip(0))
        pool = anchor.improve_pool(last.pool, counts[~problem.trusted])
        counts += record + pool.counts
        prevalence = anchor.prevalence(last.posterior)
        sizes = labelled @ last.posterior + _PRIOR_EASY + _PRIOR_HARD
        share = (labelled @ last.easy + _PRIOR_EASY) / sizes
        posterior, easy = _expect(problem, unanimous, normalize(counts), prevalence, share)
        return _Estimate(posterior, easy, pool, counts)

    if problem.warm_start is not None:
        posterior, easy = _from_parameters(problem, problem.warm_start)
    else:
        posterior = em.vote_shares(problem)
        easy = posterior * unanimous / 2
    start = _Estimate(posterior, easy, assumed_pool(len(labels.classes)), record)
    return em.iterate(
        problem, step, start, lambda s: np.append(s.posterior, s.easy), max_iter=1000, tol=5e-4
    )


def _approximate(problem: Problem) -> tuple[Fit, Interval[Floats]]:
    (posterior, easy, _, counts), converged = _fast_fit(problem)
    labelled = problem.labels.per_item > 0
    n_easy, sizes = labelled @ easy, labelled @ posterior
    # Items that may or may not be easy say less about the share than items known to be.
    doubt = labelled @ (easy * (1 - easy / posterior.clip(1e-12)))
    known = (1 - doubt / (n_easy * (1 - n_easy / sizes.clip(1e-12)) + 1e-12)).clip(0, 1)
    mean = (n_easy + _PRIOR_EASY) / (sizes + _PRIOR_EASY + _PRIOR_HARD)
    share = summaries.share_interval(mean, mean * (1 - mean) / (sizes * known**2 + 4))
    weight = counts.sum(axis=2, keepdims=True) / (1 - share.mean[:, None])
    overall = _on_all_items(normalize(counts), share.mean) * weight
    result = summaries.categorical_fit(
        problem, posterior, overall, pooled=True, converged=converged
    )
    return result, share


def _sample(problem: Problem, chains: int, draws: int | None) -> tuple[Fit, Interval[Floats]]:
    labels, base = problem.labels, gibbs.Sampler.of(problem)
    unanimous = (_unanimous(labels) * (labels.per_item > 0)[:, None])[base.informed]
    sampler = _Sampler(
        **vars(base),
        classes=labels.classes,
        unanimous=np.ascontiguousarray(unanimous.T, np.float32),
        labelled=(labels.per_item[base.informed] > 0).astype(np.float32),
    )
    start = _fast_fit(replace(problem, progress=None)).state.posterior
    result, kept, _ = sampling.run_chains(problem, sampler, start, chains, draws)
    shares = [kept.traces[_trace_name(name)].ravel() for name in labels.classes]
    return result, summaries.draws_interval(np.transpose(shares))


@dataclass(frozen=True)
class _Sampler(gibbs.Sampler):
    classes: tuple[str, ...]
    unanimous: Floats  # (classes, informed items): 1 where every label is that class
    labelled: Floats  # (informed items,): 0 for gold that nobody has labelled

    def step(self, last: gibbs.State, stride: Floats, rng: np.random.Generator) -> gibbs.State:
        """`hidden` holds the pool on hard items, and Pr(easy | the item's unanimous class)."""
        pool, p_easy = last.hidden or (last.pool, np.full(last.posterior[:, 0].shape, 0.5))
        members = gibbs.draw_classes(last.posterior, rng)
        sizes, counts = self._count(members)
        members = np.concatenate([1 - members.sum(axis=1, keepdims=True), members], axis=1)
        easy = members * self.unanimous * (rng.random(p_easy.shape, np.float32) < p_easy)[:, None]
        own = np.arange(len(self.classes))
        on_easy = (self.by_label @ easy.sum(axis=1).T).T.reshape(len(easy), *self.given.shape)
        counts[:, own, own] -= on_easy.astype(np.intp)

        pool, accepted = sample_pool(pool, counts[..., self.in_pool], stride, rng)
        hard = gibbs.draw_confusions(counts + self.prior + pool.counts[..., None], rng)
        n_easy = easy @ self.labelled
        share = rng.beta(n_easy + _PRIOR_EASY, members @ self.labelled - n_easy + _PRIOR_HARD)
        prevalence = normalize(rng.standard_gamma(sizes + 1.0))
        posterior, p_easy = self._with_easy(hard, prevalence, share)

        overall = np.moveaxis(_on_all_items(np.moveaxis(hard, -1, 0), share), 0, -1)
        shares = dict(zip(map(_trace_name, self.classes), share.T, strict=True))
        reported = _pool_on_all_items(pool, share)
        return gibbs.State(
            posterior, prevalence, overall, reported, accepted, shares, (pool, p_easy)
        )

    def _with_easy(self, hard: Floats, prevalence: Floats, share: Floats) -> tuple[Floats, Floats]:
        """The class posterior, and Pr(easy) (chains, items) if the unanimous class is true."""
        right = np.log(np.einsum("ckkw->ckw", hard)).reshape(len(hard), -1).astype(np.float32)
        odds = logit(share).astype(np.float32) @ self.unanimous - (self.by_item @ right.T).T
        odds = np.minimum(odds, 40)
        posterior = self._posterior(hard, prevalence * (1 - share))
        posterior *= 1 + self.unanimous * np.exp(odds)[:, None]
        return posterior / posterior.sum(axis=1, keepdims=True), expit(odds)


def _pool_on_all_items(pool: Pool, share: Floats) -> Pool:
    """The pool whose accuracies have the mean and variance that easy items give this one's."""
    mean = _on_all_items(pool.mean, share)
    ratio = np.einsum("ckk->ck", mean) / np.einsum("ckk->ck", pool.mean) / (1 - share)
    return Pool(mean, (pool.scale + 1) * ratio - 1)
