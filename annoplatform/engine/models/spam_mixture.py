"""A pool of careful workers and spammers (Carpenter & Poesio 2010; Hovy et al. 2013).

spammer[worker] ~ Bernoulli(share)
careful: confusion[worker, class] ~ Dirichlet(the learned pool), as in `hierarchical`
spammer: one row ~ Dirichlet(1) serves for every class, so the label ignores the item

A worker who is reliably wrong does look at the item, and is no spammer.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from annoplatform.engine import em, gibbs, rating, sampling, summaries
from annoplatform.engine.anchor import Anchor
from annoplatform.engine.arrays import Floats, normalize
from annoplatform.engine.pool import Pool, assumed_pool, log_evidence, mix, sample_pool
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit, Interval

_PRIOR_SPAMMERS, _PRIOR_CAREFUL = 1.0, 9.0  # the share of spammers is Beta of these
_NAMED_ABOVE = 0.8
_DRAWS = 1000


class _Estimate(NamedTuple):
    posterior: Floats  # (items, classes)
    p_spammer: Floats  # (workers,)
    pool: Pool  # of the careful workers
    counts: Floats  # (workers, true class, given label), as sure as the mixture is


def fit(problem: Problem, *, chains: int = 4, draws: int | None = None) -> Fit:
    """`draws` is for each chain; by default there are as many as convergence takes."""
    em.require_few_classes(problem)
    if (notes := sampling.too_slow(problem, draws)) or not Anchor.of(problem).allows_sampling:
        estimate, converged = _fast_fit(problem)
        p_spammer = estimate.p_spammer
        result = summaries.categorical_fit(
            problem, estimate.posterior, estimate.counts, converged=converged, warnings=notes
        )
    else:
        start = _fast_fit(replace(problem, progress=None)).state.posterior
        sampler = _Sampler.of(problem)
        result, _, means = sampling.run_chains(problem, sampler, start, chains, draws)
        p_spammer = means["p_spammer"][np.argsort(sampler.order)]
        # The sampled pool leaves the spammers out.
        result = replace(result, pool=summaries.pool_estimates(result.workers))
    # A thin matrix fits any labels, so that it would find no spammer.
    if not rating.few_labels_a_row(problem.labels, result.parameters.shared["prevalence"]):
        result = replace(result, workers=replace(result.workers, p_spammer=p_spammer))
    return replace(result, details=_findings(result, np.random.default_rng(problem.seed)))


def _spam_evidence(counts: Floats, pool_counts: Floats) -> Floats:
    """The log Bayes factor for spamming. Both are (..., true class, given label, workers)."""
    answers = counts.sum(axis=-3)
    flat = np.ones((answers.shape[-2], 1))
    return log_evidence(flat, answers, -2) - log_evidence(pool_counts, counts, -2).sum(axis=-2)


def _fast_fit(problem: Problem) -> em.Outcome[_Estimate]:
    labels, record, anchor = problem.labels, em.trusted_counts(problem), Anchor.of(problem)

    def step(last: _Estimate) -> _Estimate:
        counts = em.expected_confusions(labels, last.posterior)
        careful = (1 - last.p_spammer) * ~problem.trusted
        pool = anchor.improve_pool(last.pool, counts[careful > 0.5])
        counts += record
        odds = (last.p_spammer.sum() + _PRIOR_SPAMMERS) / (careful.sum() + _PRIOR_CAREFUL)
        evidence = _spam_evidence(np.moveaxis(counts, 0, -1), pool.counts[..., None])
        p_spammer = expit(evidence + np.log(odds)) * ~problem.trusted
        mixed = mix(p_spammer, counts.sum(axis=1, keepdims=True) + 1, counts + pool.counts)
        prevalence = anchor.prevalence(last.posterior)
        posterior = em.class_posterior(problem, normalize(mixed), prevalence)
        return _Estimate(posterior, p_spammer, pool, mixed)

    nobody, pool = np.zeros(len(labels.workers)), assumed_pool(len(labels.classes))
    start = _Estimate(em.starting_posterior(problem), nobody, pool, record)
    return em.iterate(problem, step, start, lambda s: np.append(s.posterior, s.p_spammer), tol=1e-3)


class _Sampler(gibbs.Sampler):
    def step(self, last: gibbs.State, stride: Floats, rng: np.random.Generator) -> gibbs.State:
        """Draw who spams with the confusion matrices integrated out, so that they can switch."""
        sizes, counts = self._count(gibbs.draw_classes(last.posterior, rng))
        seen = counts + self.prior
        share = last.extra.get("share of spammers", np.full(len(counts), 0.1))
        evidence = _spam_evidence(seen, last.pool.counts[..., None]) + logit(share)[:, None]
        p_spammer = np.zeros_like(evidence)
        p_spammer[:, self.in_pool] = expit(evidence[:, self.in_pool])
        spammer = rng.random(p_spammer.shape) < p_spammer
        n_spammers, n_workers = spammer.sum(axis=1), spammer[:, self.in_pool].shape[1]
        share = rng.beta(n_spammers + _PRIOR_SPAMMERS, n_workers - n_spammers + _PRIOR_CAREFUL)

        spamming = spammer[:, None, None]
        careful = np.where(spamming, 0, counts)[..., self.in_pool]
        pool, accepted = sample_pool(last.pool, careful, stride, rng)
        confusion = np.where(
            spamming,
            gibbs.draw_confusions(seen.sum(axis=1, keepdims=True) + 1, rng),
            gibbs.draw_confusions(seen + pool.counts[..., None], rng),
        )
        prevalence = normalize(rng.standard_gamma(sizes + 1.0))
        extra = {"share of spammers": share, "p_spammer": p_spammer}
        posterior = self._posterior(confusion, prevalence)
        return gibbs.State(posterior, prevalence, confusion, pool, accepted, extra)


def _findings(result: Fit, rng: np.random.Generator) -> dict[str, Any]:
    """Who spams, and how accurate the pool is with and without them."""
    workers = result.workers
    shape = max(min(_DRAWS, 2_000_000 // len(workers.ids)), 40), len(workers.ids)
    spammer = rng.random(shape) < workers.p_spammer
    error = (workers.accuracy.high - workers.accuracy.low) / 3.92
    accuracy = rng.normal(workers.accuracy.mean, error, shape)

    def average(values: np.ndarray, weights: np.ndarray) -> Interval[float]:
        weights = np.broadcast_to(weights, shape) + 1e-9  # every worker may be a spammer
        return summaries.summarise(np.average(values, axis=1, weights=weights).clip(0, 1))

    named = np.flatnonzero(workers.p_spammer > _NAMED_ABOVE)
    details: dict[str, Any] = {
        "spammers": [
            {
                "worker": str(workers.ids[at]),
                "labels": int(workers.n_labels[at]),
                "p_spammer": float(workers.p_spammer[at]),
            }
            for at in named[np.argsort(-workers.n_labels[named], kind="stable")]
        ],
        "spammers' share of labels": average(spammer, workers.n_labels)._asdict(),
    }
    for name, weights in (("worker", np.ones(shape[1])), ("label", workers.n_labels)):
        details[f"accuracy of the average {name}"] = {
            "with spammers": average(accuracy, weights)._asdict(),
            "without spammers": average(accuracy, weights * ~spammer)._asdict(),
        }
    return details
