"""Confusion matrices drawn from a learned pool (Carpenter 2008)."""

from annoplatform.engine import em, summaries
from annoplatform.engine.arrays import Floats, normalize
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit


def fit(problem: Problem) -> Fit:
    labels = problem.labels
    base = 4 * em.one_coin(0.75, len(labels.classes))

    def pooled(posterior: Floats) -> Floats:
        counts = em.expected_confusions(labels, posterior)
        return counts + 6 * normalize(counts.sum(axis=0) + base) + em.trusted_counts(problem)

    def step(posterior: Floats) -> Floats:
        prevalence = normalize(posterior.sum(axis=0) + 1)
        return em.class_posterior(problem, normalize(pooled(posterior)), prevalence)

    outcome = em.iterate(problem, step, em.starting_posterior(problem), lambda state: state)
    counts = pooled(outcome.state)
    return summaries.categorical_fit(problem, outcome.state, counts, converged=outcome.converged)
