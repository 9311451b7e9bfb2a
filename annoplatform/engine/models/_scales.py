"""The scales that numbers are given on: one for each facet."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from annoplatform.engine.arrays import Floats, Ints
from annoplatform.engine.encoding import as_column, as_numbers, factorize
from annoplatform.engine.parameters import Parameters
from annoplatform.engine.problem import Problem
from annoplatform.errors import InputError

_MAX_FACETS = 200


class Scale(NamedTuple):
    centre: float
    unit: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Ratings:
    """Labels and gold in standard units: less their facet's centre, over its unit."""

    names: list[str]
    scales: Floats  # (facets, the fields of Scale)
    item_facet: Ints
    label_facet: Ints
    item: Ints  # (labels,) like the next two, of the type that indexes fastest
    worker: Ints
    cell: Ints  # a position in a flattened (workers, facets)
    values: Floats  # (labels,)
    gold: Floats  # in the order of `problem.gold_items`

    @classmethod
    def read(cls, problem: Problem, earlier: Parameters | None = None) -> Self:
        """A facet keeps the scale that it has in `earlier`."""
        labels = problem.labels
        values = _numbers(labels.classes, "label")[labels.label_index]
        gold = _numbers(tuple(problem.gold.values()), "gold")
        names, item_facet = _facets(problem)
        item, worker = labels.item_index.astype(np.intp), labels.worker_index.astype(np.intp)
        label_facet = item_facet[item].astype(np.intp)
        known = earlier.settings["scales"] if earlier else {}
        scales = np.array(
            [
                known.get(name)
                or _scale(own if (own := values[label_facet == at]).size else values)
                for at, name in enumerate(names)
            ]
        )
        centre, unit, gold_facet = scales[:, 0], scales[:, 1], item_facet[problem.gold_items]
        values = (values - centre[label_facet]) / unit[label_facet]
        gold = (gold - centre[gold_facet]) / unit[gold_facet]
        cell = worker * len(names) + label_facet
        return cls(names, scales, item_facet, label_facet, item, worker, cell, values, gold)

    def mean_by_facet(self, values: Floats, weights: Floats, prior: float) -> Floats:
        """Average over each facet's items, with two more that have the value `prior`."""
        total = np.bincount(self.item_facet, values * weights, len(self.names))
        return (total + 2 * prior) / (np.bincount(self.item_facet, weights, len(self.names)) + 2)


def _numbers(texts: tuple[str, ...], field: str) -> Floats:
    numbers = as_numbers(texts)
    if numbers is None:
        wrong = next(text for text in texts if as_numbers([text]) is None)
        raise InputError(
            f"The model 'scalar' needs numbers, and the {field} {wrong[:50]!r} is not one. "
            "Use 'auto' for classes, 'ordinal' for ordered ones, or 'text' for free text.",
            field=field,
        )
    if numbers and (largest := max(numbers, key=abs)) and abs(largest) > 1e50:
        raise InputError(f"The {field} {largest:g} is too large to average.", field=field)
    return np.array(numbers, float)


def _facets(problem: Problem) -> tuple[list[str], Ints]:
    if "facet" not in problem.item_data:
        return [""], np.zeros(len(problem.labels.items), np.int32)
    names, index = factorize(as_column(problem.item_data["facet"], "facet"), "facet")
    if len(names) > _MAX_FACETS:
        message = f"The column 'facet' has {len(names):,} values; the most is {_MAX_FACETS}."
        raise InputError(message, field="facet")
    return [str(name) for name in names.tolist()], index


def _scale(values: Floats) -> Scale:
    if not len(values):
        return Scale(0, 1, 0, 0)
    # A slip of the keyboard, 5000 for 50, must not set the unit.
    low, high = np.quantile(values, [0.02, 0.98], method="nearest")
    usual = values.clip(2 * low - high, 2 * high - low) if high > low else values
    unit = usual.std() if usual.max() > usual.min() else 1.0
    return Scale(float(usual.mean()), float(unit), float(values.min()), float(values.max()))
