"""Numbers, such as the positions of sliders.

    value[item] ~ Normal(centre[facet], spread[facet])
    label ~ Normal(value[item] + bias[worker, facet], noise[worker] × roughness[facet])

Biases and noise levels are pooled, and a spammer's labels are unrelated to the items. Gold shows
how the crowd's scale maps to the requester's. The fit is variational EM, in standard units.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from annoplatform.engine import em, summaries
from annoplatform.engine.arrays import Floats
from annoplatform.engine.encoding import locate
from annoplatform.engine.models._scalar_fit import NOISE_LABELS, State, advance, initial_state
from annoplatform.engine.models._scales import Link, Ratings
from annoplatform.engine.parameters import Parameters
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Fit, ItemEstimates, WorkerEstimates
from annoplatform.errors import InputError


class _Known(NamedTuple):
    """What a fit says of the workers and facets at hand."""

    bias: Floats  # (workers, facets)
    weight: Floats  # (workers, facets)
    spread: Floats  # (facets,)
    links: Floats  # (facets, the fields of Link)


def fit(problem: Problem, *, tolerance: float | None = None) -> Fit:
    """An item's confidence is the probability that its estimate is within `tolerance` of the
    truth: by default, a tenth of the range of the labels."""
    if tolerance is not None and not (isinstance(tolerance, int | float) and tolerance > 0):
        message = f"tolerance must be a number above 0, not {tolerance!r}."
        raise InputError(message, field="tolerance")
    ratings = Ratings.read(problem)
    start = initial_state(problem, ratings)
    if warm := problem.warm_start:
        own = {
            name: warm.for_workers(name, problem.labels.workers) for name in ("noise", "careful")
        }
        start = start._replace(bias=_known(problem, ratings, warm).bias, **own)
    outcome = em.iterate(
        problem,
        lambda state: advance(problem, ratings, state),
        start,
        lambda state: state.value,
        max_iter=500,
    )
    state, unit = outcome.state, ratings.scales[:, 1]
    parameters = _parameters(problem, ratings, state, tolerance)
    columns = {}
    for at, name in enumerate(ratings.names):
        suffix = f"_{name}" if len(ratings.names) > 1 else ""
        columns[f"bias{suffix}"] = state.bias[:, at] * unit[at]
        columns[f"noise{suffix}"] = np.sqrt(state.noise * state.roughness[at]) * unit[at]
    return summaries.build_fit(
        problem,
        _estimates(problem, ratings, parameters),
        workers=_workers(problem, ratings, state),
        parameters=parameters,
        converged=outcome.converged,
        worker_details=columns,
        details=_details(ratings, state, tolerance),
    )


def rescore(problem: Problem, parameters: Parameters) -> ItemEstimates:
    return _estimates(problem, Ratings.read(problem, parameters), parameters)


def _parameters(
    problem: Problem, ratings: Ratings, state: State, tolerance: float | None
) -> Parameters:
    """A newcomer gets a row of their own, and so does a new facet get a column."""
    noise = np.append(state.noise, state.pool_noise)
    careful = np.append(state.careful, state.careful.mean())
    unsure = np.pad(state.bias_variance, (0, 1), constant_values=state.pool_bias)
    weight = careful[:, None] / (np.outer(noise, np.append(state.roughness, 1)) + unsure)
    bias = np.pad(state.bias, (0, 1))
    return Parameters(
        problem.model,
        (),
        problem.labels.workers,
        by_worker={"bias": bias, "weight": weight, "noise": noise, "careful": careful},
        shared={"spread": np.append(state.spread, 1), "links": np.vstack([state.links, Link()])},
        settings={
            "scales": dict(zip(ratings.names, ratings.scales.tolist(), strict=True)),
            "tolerance": tolerance,
        },
    )


def _known(problem: Problem, ratings: Ratings, parameters: Parameters) -> _Known:
    facet = locate(np.array(list(parameters.settings["scales"]), dtype=object), ratings.names)
    bias, weight = (
        parameters.for_workers(name, problem.labels.workers)[:, facet]
        for name in ("bias", "weight")
    )
    shared = parameters.shared
    return _Known(bias, weight, shared["spread"][facet], shared["links"][facet])


def _estimates(problem: Problem, ratings: Ratings, parameters: Parameters) -> ItemEstimates:
    labels, facet = problem.labels, ratings.item_facet
    known = _known(problem, ratings, parameters)
    cell = labels.worker_index, ratings.label_facet
    weight, spread = known.weight[cell], known.spread[facet]
    precision = np.bincount(labels.item_index, weight, len(facet)) + 1 / spread
    total = np.bincount(labels.item_index, weight * (ratings.values - known.bias[cell]), len(facet))
    centre, unit, low, high = ratings.scales[facet].T
    consensus = np.clip(total / precision, (low - centre) / unit, (high - centre) / unit)

    offset, slope, gap, doubt = known.links[facet].T
    shared = 1 - gap / spread  # how much of the consensus the gold's scale has too
    value = centre + unit * (shared * consensus - offset) / slope
    sd = unit * np.sqrt(shared**2 / precision + shared * gap + doubt) / slope
    tolerance = parameters.settings["tolerance"] or _tolerance(ratings, known.links)[facet]
    confidence = special.erf(tolerance / (sd * np.sqrt(2)))
    label = _written(value, sd)
    label[problem.gold_items] = list(problem.gold.values())
    sd[problem.gold_items], confidence[problem.gold_items] = 0, 1
    return ItemEstimates(labels.items, (), np.empty((len(label), 0)), label, confidence, sd)


def _tolerance(ratings: Ratings, links: Floats) -> Floats:
    _, unit, low, high = ratings.scales.T
    return np.clip(high - low, unit, 10 * unit) / 10 / links[:, 1]


def _written(value: Floats, sd: Floats) -> np.ndarray:
    """The values as text, to a hundredth of the smallest sd."""
    decimals = int(np.clip(2 - np.floor(np.log10(sd.min(initial=1))), 0, 100))
    return np.array([f"{one:.15g}" for one in (value.round(decimals) + 0.0).tolist()], dtype=object)


def _workers(problem: Problem, ratings: Ratings, state: State) -> WorkerEstimates:
    """Accuracy is the chance of putting two items in the right order, so a guesser's is 0.5."""
    labels = problem.labels
    signal = np.mean((state.spread / state.roughness)[ratings.label_facet])
    ratio = np.sqrt(signal / state.noise)
    skill = np.arctan(ratio) / np.pi
    # The delta method, from the variance of the log of a variance.
    evidence = state.evidence + NOISE_LABELS
    variance = (ratio / (1 + ratio**2) / np.pi) ** 2 / (2 * evidence)
    by_luck = 1 / (9 * (labels.per_worker + 2))
    careful, spammer = state.careful, 1 - state.careful
    variance = careful * variance + spammer * by_luck + careful * spammer * skill**2
    accuracy = summaries.share_interval(0.5 + careful * skill, variance)
    return WorkerEstimates(labels.workers, labels.per_worker, accuracy, spammer)


def _details(ratings: Ratings, state: State, tolerance: float | None) -> dict[str, object]:
    usual = _tolerance(ratings, state.links)
    rows = [
        {
            "facet": name or "all items",
            "mean label": float(centre),
            "sd between items": float(unit * np.sqrt(state.spread[at])),
            "noise of a typical worker": float(
                unit * np.sqrt(state.pool_noise * state.roughness[at])
            ),
            "points of the crowd to one of gold": float(state.links[at, 1]),
            "tolerance": float(tolerance or usual[at]),
        }
        for at, (name, (centre, unit, *_)) in enumerate(
            zip(ratings.names, ratings.scales, strict=True)
        )
    ]
    return {"scales": rows}
