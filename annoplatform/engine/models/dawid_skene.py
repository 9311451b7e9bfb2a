"""A confusion matrix for each worker, fitted by EM (Dawid & Skene 1979).

class[item] ~ Categorical(prevalence)
label ~ Categorical(confusion[worker, class[item]])
"""

from annoplatform.engine import em, summaries
from annoplatform.engine.arrays import Floats, normalize
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit


def fit(problem: Problem, *, smoothing: float = 0.01) -> Fit:
    """`smoothing` is added to every count, so that no label is impossible."""
    em.require_few_classes(problem)
    prior = em.trusted_counts(problem) + smoothing
    informed = problem.informed.astype(float)

    def step(posterior: Floats) -> Floats:
        confusion = normalize(em.expected_confusions(problem.labels, posterior) + prior)
        return em.class_posterior(problem, confusion, normalize(informed @ posterior))

    outcome = em.iterate(problem, step, em.starting_posterior(problem), lambda state: state)
    counts = em.expected_confusions(problem.labels, outcome.state) + prior
    return summaries.categorical_fit(problem, outcome.state, counts, converged=outcome.converged)
