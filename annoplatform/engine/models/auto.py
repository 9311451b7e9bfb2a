"""The default model."""

from dataclasses import replace

from annoplatform.engine.models import hierarchical
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit


def fit(problem: Problem) -> Fit:
    return hierarchical.fit(replace(problem, sample=bool(problem.sample)))
