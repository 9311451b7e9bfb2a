"""A figure with its 95% interval, and the usual ways of getting one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from annoplatform.analysis.corpus import Floats

TAILS = (0.025, 0.975)


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


def around(mean: float, draws: Floats) -> Estimate:
    """An exactly known figure, with the central 95% of `draws` widened to hold it."""
    low, high = np.quantile(draws, TAILS)
    return Estimate(float(mean), float(min(low, mean)), float(max(high, mean)))


def proportion(successes: float, trials: float) -> Estimate:
    """A share with Jeffreys's interval, which stays honest near 0 and 1."""
    low, high = betaincinv(successes + 0.5, trials - successes + 0.5, TAILS)
    return Estimate(
        successes / trials,
        float(low) if successes else 0.0,
        float(high) if successes < trials else 1.0,
    )
