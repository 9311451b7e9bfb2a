"""Have the chains converged? Rank-normalised split R-hat and bulk effective sample size.

These follow Vehtari et al. (2021) and are tested against ArviZ, which takes longer to import
than most runs take to sample, and loads pandas.
"""

import numpy as np
from scipy import special

from annoplatform.engine.arrays import Floats


def r_hat(draws: Floats) -> float:
    """Near 1 where the chains agree in both place and spread. draws: (chains, draws)."""
    halves = _split(draws)
    if np.ptp(halves) == 0:
        return 1.0
    folded = np.abs(halves - np.median(halves))
    return max(_variance_ratio(_normal_scores(values)) for values in (halves, folded)) ** 0.5


def effective_sample_size(draws: Floats) -> float:
    """How many independent draws these are worth. draws: (chains, draws)."""
    if np.ptp(draws) == 0:
        return float(draws.size)
    scores = _normal_scores(_split(draws))
    length = scores.shape[1]
    spectrum = np.fft.rfft(scores - scores.mean(axis=1, keepdims=True), 2 * length)
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[:, :length].mean(axis=0) / length
    within = covariance[0] * length / (length - 1)
    correlation = 1 - (within - covariance) / (covariance[0] + scores.mean(axis=1).var(ddof=1))
    correlation[0] = 1
    # Geyer's rule: sums of neighbouring lags are positive and fall, so cut off what does not.
    pairs = correlation[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs).clip(min=0).sum() - 1
    return float(scores.size / max(time, 1 / np.log10(scores.size)))


def _split(draws: Floats) -> Floats:
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]])


def _normal_scores(values: Floats) -> Floats:
    _, index, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    return special.ndtri((ranks - 3 / 8) / (values.size + 1 / 4))[index].reshape(values.shape)


def _variance_ratio(scores: Floats) -> float:
    length = scores.shape[1]
    within = max(scores.var(axis=1, ddof=1).mean(), 1e-12)
    return float((length - 1) / length + scores.mean(axis=1).var(ddof=1) / within)
