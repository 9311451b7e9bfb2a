"""How the scale of gold numbers relates to the crowd's, in both directions."""

from typing import NamedTuple

import numpy as np
from scipy import special

from annoplatform.engine.arrays import Floats

# In standard units, how far the two scales usually differ in level and in stretch.
_USUAL_DIFFERENCE = 0.3


class Link(NamedTuple):
    """The crowd's consensus = offset + slope × gold + Normal(0, variance `gap`)."""

    offset: float = 0.0
    slope: float = 1.0
    gap: float = 0.0
    doubt: float = 0.0  # the variance of the line itself, at a typical item


def _ratio_of_scales(gold: Floats, crowd: Floats) -> float:
    """The ratio of their sds where the two clearly go together, and otherwise 1."""
    if len(gold) < 3 or min(gold.std(), crowd.std()) < 1e-9:
        return 1.0
    correlation = np.corrcoef(gold, crowd)[0, 1]
    t_statistic = correlation * np.sqrt((len(gold) - 2) / (1.001 - correlation**2))
    return float((crowd.std() / gold.std()) ** np.clip((t_statistic - 2) / 4, 0, 1))


def link_to_gold(gold: Floats, crowd: Floats, variance: Floats, spread: float) -> Link:
    """Regress the crowd's means on gold, which holds however the gold items were picked.

    variance: of each mean. spread: the variance of the consensus between items.
    """
    if not len(gold):
        return Link()
    ratio = _ratio_of_scales(gold, crowd)
    # The two scales are taken to be alike, unless they plainly are not.
    width = np.maximum([abs(crowd.mean() - ratio * gold.mean()), abs(ratio - 1)], _USUAL_DIFFERENCE)
    design, gap = np.column_stack([np.ones(len(gold)), gold]), 0.0
    for _ in range(3):
        weights = 1 / (variance + gap)
        covariance = np.linalg.inv((design.T * weights) @ design + np.diag(width**-2))
        line = covariance @ (design.T @ (weights * crowd) + np.array([0, 1]) / width**2)
        excess = weights**2 @ ((crowd - design @ line) ** 2 - variance) / (weights @ weights)
        gap = float(np.clip(excess * len(gold) / (len(gold) + 2), 0, spread / 2))
    slope = max(line[1], min(ratio, 1) / 2, 1e-9)
    offset = line[0] + (line[1] - slope) * gold.mean()
    return Link(offset, slope, gap, float(np.mean(np.sum(design @ covariance * design, axis=1))))


class Line(NamedTuple):
    """Gold = intercept + slope × the crowd's consensus + Normal(0, variance `scatter`)."""

    intercept: float = 0.0
    slope: float = 1.0
    scatter: float = 0.0


def line_from_crowd(gold: Floats, consensus: Floats, variance: Floats, spread: float) -> Line:
    """Regress gold on the consensus, leaning to the identity as far as the gold leaves doubt."""
    n_gold = len(gold)
    if not n_gold:
        return Line()
    usual = variance.mean() / _ratio_of_scales(gold, consensus) ** 2
    across, up = consensus - consensus.mean(), gold - gold.mean()
    squares = across @ across + 1e-12
    seen = across @ up / squares
    noise = (np.sum((up - seen * across) ** 2) + 2 * usual) / max(n_gold, 2)
    # Gold from a narrow part of the scale says less of the slope than it seems to.
    breadth = np.clip(consensus.var() / spread, 1e-6, 0.25) / 0.25
    breadth *= min(gold.var() / usual + 1e-6, 1)
    slope = _shrunk_slope(seen, np.sqrt(noise / squares) / breadth**2)
    intercept = gold.mean() - slope * consensus.mean()
    width = max(_USUAL_DIFFERENCE**2, intercept**2)
    intercept *= width / (width + noise / n_gold)
    scatter = max(noise - slope**2 * variance.mean(), 0) * n_gold / (n_gold + 2)
    return Line(intercept, slope, scatter + 2 * noise / (n_gold + 2))


def _shrunk_slope(seen: float, error: float) -> float:
    """The posterior's geometric mean, under a Student's t prior on the log of the slope."""
    near = np.linspace(seen - 5 * error, seen + 5 * error, 101)
    logs = np.unique(np.append(np.linspace(-8, 8, 321), np.log(near[near > 0])))
    density = -(((np.exp(logs) - seen) / error) ** 2) / 2
    density -= 2 * np.log1p((logs / _USUAL_DIFFERENCE) ** 2 / 3)
    return float(np.exp(special.softmax(density + np.log(np.gradient(logs))) @ logs))
