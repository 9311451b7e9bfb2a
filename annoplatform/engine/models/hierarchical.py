"""Confusion matrices drawn from a learned pool (Carpenter 2008).

class[item] ~ Categorical(prevalence)
confusion[worker, class] ~ Dirichlet(scale[class] × mean[class])
label ~ Categorical(confusion[worker, class[item]])

The full posterior comes from Gibbs sampling. The fast fit is EM, with approximate intervals.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from annoplatform.engine import em, habits, sampling, summaries
from annoplatform.engine.anchor import Anchor
from annoplatform.engine.arrays import Bools, Floats, normalize, safe_log
from annoplatform.engine.e_step import EStep, Tally
from annoplatform.engine.gibbs import Sampler
from annoplatform.engine.parameters import Parameters
from annoplatform.engine.pool import Pool, assumed_pool
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit


class Estimate(NamedTuple):
    posterior: Floats  # (items, classes)
    prevalence: Floats  # (classes,)
    counts: Floats  # (workers, true class, given label), prior included
    pool: Pool
    prior: Floats  # the part of `counts` that is not from these labels


def fit(problem: Problem, *, chains: int = 4, draws: int | None = None) -> Fit:
    """`draws` is for each chain; by default there are as many as convergence takes."""
    em.require_few_classes(problem)
    if (notes := sampling.too_slow(problem, draws)) or problem.sample is False:
        return replace(summarise(problem, fast_fit(problem))[0], warnings=notes)
    return sample(problem, None, chains, draws)


def sample(problem: Problem, apart: Bools | None, chains: int = 4, draws: int | None = None) -> Fit:
    """apart: (workers,), those who are rated by their own labels, not drawn to the pool."""
    if not Anchor.of(problem).allows_sampling:
        note = "Too few labels overlap for sampling; intervals are rough."
        return replace(summarise(problem, fast_fit(problem))[0], warnings=(note,))
    start, sampler = fast_fit(replace(problem, progress=None)).state.posterior, Sampler.of(problem)
    if apart is not None:
        sampler = sampler.apart(apart, habits.habit_prior(problem.labels))
    result, kept, _ = sampling.run_chains(problem, sampler, start, chains, draws)
    means = result.parameters
    pool = Pool(kept.pool_mean.mean(axis=(0, 1)), kept.pool_scale.mean(axis=(0, 1)))
    confusion, prevalence = means.by_worker["confusion"][:-1], means.shared["prevalence"]
    own = _parameters(problem, confusion, prevalence, pool)
    by_worker, shared = means.by_worker | own.by_worker, means.shared | own.shared
    return replace(result, parameters=replace(own, by_worker=by_worker, shared=shared))


def fast_fit(problem: Problem, constant: Bools | None = None) -> em.Outcome[Estimate]:
    """constant: (workers,), those known to ignore the item, who stand outside the pool."""
    labels = problem.labels
    constant = np.zeros(len(labels.workers), bool) if constant is None else constant
    e_step, anchor = EStep(problem), Anchor.of(habits.heard(problem, constant))
    records, in_pool = em.trusted_counts(problem), ~problem.trusted & ~constant
    own = habits.habit_prior(labels)[constant]

    def priors(pool: Pool) -> Floats:
        prior = records + pool.counts
        prior[constant] = own
        return prior

    def maximize(tally: Tally, pool: Pool) -> tuple[Floats, Floats]:
        return tally.counts + priors(pool), normalize(tally.sizes + anchor.total + 1)

    def step(last: tuple[Tally, Pool]) -> tuple[Tally, Pool]:
        pool = anchor.improve_pool(last[1], last[0].counts[in_pool])
        counts, prevalence = maximize(last[0], pool)
        return e_step.run(safe_log(normalize(counts)), safe_log(prevalence)), pool

    warm, pool = problem.warm_start, assumed_pool(len(labels.classes))
    if warm is not None and "pool_mean" in warm.shared:
        pool = Pool(warm.shared["pool_mean"], warm.shared["pool_scale"])
    start = e_step.count(em.starting_posterior(problem)), pool
    (tally, pool), converged = em.iterate(problem, step, start, lambda s: s[0].shares)
    counts, prevalence = maximize(tally, pool)
    posterior = em.class_posterior(problem, normalize(counts), prevalence)
    return em.Outcome(Estimate(posterior, prevalence, counts, pool, priors(pool)), converged)


def summarise(problem: Problem, outcome: em.Outcome[Estimate]) -> tuple[Fit, Bools]:
    """The whole result of a fast fit, and the workers whose labels contradict the pool."""
    state, converged = outcome
    counts, outside = habits.follow_evidence(problem, state.posterior, state.counts, state.prior)
    fields: dict[str, Any] = {"parameters": saved(problem, state), "converged": converged}
    return summaries.categorical_fit(problem, state.posterior, counts, **fields), outside > 0.5


def saved(problem: Problem, state: Estimate) -> Parameters:
    return _parameters(problem, normalize(state.counts), state.prevalence, state.pool)


def _parameters(problem: Problem, confusion: Floats, prevalence: Floats, pool: Pool) -> Parameters:
    by_worker = {"confusion": np.concatenate([confusion, pool.mean[None]])}
    shared = {"prevalence": prevalence, "pool_mean": pool.mean, "pool_scale": pool.scale}
    return problem.parameters(by_worker=by_worker, shared=shared)
