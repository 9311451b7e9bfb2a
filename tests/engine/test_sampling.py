from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, stats

from annoplatform.engine import Labels, diagnostics, fit, sampling, simulate
from annoplatform.engine.pool import Pool, sample_pool


def test_a_seed_gives_the_same_draws_whatever_the_rows_order_and_workers_names():
    labels = simulate(100, 8, classes=3).labels
    mixed = labels.select(np.random.default_rng(0).permutation(len(labels)))
    mixed = Labels.from_arrays(mixed.item_index, 7 - mixed.worker_index, mixed.label_index)
    one, same, other = (
        fit(table, "hierarchical", seed=seed, draws=20)
        for table, seed in ((labels, 1), (mixed, 1), (labels, 2))
    )
    np.testing.assert_array_equal(same.posterior, one.posterior)
    np.testing.assert_array_equal(same.draws.confusion[:, :, ::-1], one.draws.confusion)
    assert not np.array_equal(other.posterior, one.posterior)


def test_the_pools_draws_match_its_posterior_on_a_grid():
    rng = np.random.default_rng(0)
    hits, totals = np.array([9, 17, 4, 28, 12, 1]), np.array([10, 20, 9, 30, 20, 1])
    mean, scale = np.meshgrid(np.linspace(0.0025, 0.9975, 200), np.geomspace(1, 100, 400))
    each = stats.betabinom.pmf(
        hits, totals, *(p[..., None] for p in (mean * scale, (1 - mean) * scale))
    )
    density = each.prod(axis=2) * scale**-1.5
    # A second row that is all but certain leaves the first free of the rule on class names.
    counts = np.tile([[hits, totals - hits], [[0] * 6, [40] * 6]], (100, 1, 1, 1))
    pool, draws = Pool(np.tile([[0.7, 0.3], [0.1, 0.9]], (100, 1, 1)), np.full((100, 2), 5.0)), []
    for _ in range(120):
        pool, _ = sample_pool(pool, counts, np.ones(2), rng)
        draws.append([pool.mean[:, 0, 0], np.log(pool.scale[:, 0])])
    found = np.mean(draws[20:], axis=(0, 2))
    assert found[0] == pytest.approx(np.average(mean, weights=density), abs=0.006)
    assert found[1] == pytest.approx(np.average(np.log(scale), weights=density), abs=0.04)


def test_intervals_cover_the_simulated_values_95_times_in_100():
    workers, overall = [], []
    for seed in range(20):
        rates = {"specificity": 40 / 48, "sensitivity": 20 / 28}
        crowd = simulate(
            1000, 20, 10, prevalence=0.2, accuracy=list(rates.values()), scale=(48, 28), seed=seed
        )
        result = fit(crowd.labels, "hierarchical", chains=2, draws=150)
        overall.append(result.prevalence.low[1] < 0.2 < result.prevalence.high[1])
        for row, (name, rate) in enumerate(rates.items()):
            _, low, high = getattr(result.workers, name)
            true = crowd.confusion[:, row, row]
            workers.extend((low < true) & (true < high))
            overall.append(result.pool[name].low < rate < result.pool[name].high)
    assert np.mean(workers) == pytest.approx(0.95, abs=0.025)
    assert np.mean(overall) >= 0.88


def test_a_short_run_says_that_it_has_not_converged():
    result = fit(simulate(100).labels, "hierarchical", draws=10)
    assert not result.converged
    assert "R-hat" in result.warnings[0]


def test_gold_stays_fixed_and_a_contrary_worker_is_informative():
    crowd = simulate(300, 4, 4, accuracy=0.85, scale=500)
    flipped = crowd.labels.label_index ^ (crowd.labels.worker_index == 0)
    result = fit(replace(crowd.labels, label_index=flipped), "hierarchical", gold={5: "0", 2: "1"})
    assert result.converged
    assert result.posterior[[5, 2]].tolist() == [[1, 0], [0, 1]]
    assert result.workers.p_spammer.tolist() == [1, 0, 0, 0]
    assert result.workers.accuracy.high[0] < 0.25


def test_workers_draws_are_thinned_to_a_bounded_size(monkeypatch):
    monkeypatch.setattr(sampling, "_KEPT_NUMBERS", 10 * 4 * 20 * 4)
    draws = fit(simulate(50).labels, "hierarchical", draws=64).draws
    assert (draws.confusion.shape, draws.thinning) == ((4, 8, 20, 2, 2), 8)
    assert draws.prevalence.shape == (4, 64, 2)


@pytest.mark.parametrize(("memory", "offset"), [(0, 0), (0.8, 0), (0.5, 0.3)])
def test_diagnostics_match_arviz(memory, offset):
    arviz = pytest.importorskip("arviz_stats.base").array_stats
    draws = signal.lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=(4, 1001)))
    draws[0] += offset
    assert diagnostics.r_hat(draws) == pytest.approx(arviz.rhat(draws), abs=1e-4)
    assert diagnostics.effective_sample_size(draws) == pytest.approx(arviz.ess(draws), rel=0.03)
