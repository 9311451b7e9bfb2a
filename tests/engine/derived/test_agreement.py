from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annoplatform.engine import Labels
from annoplatform.engine.derived import agreement, cohen_kappa


def ratings(missing):
    """(workers, items) on an uneven scale, with NaN where a label is missing."""
    rng = np.random.default_rng(0)
    steps = np.clip(rng.integers(4, size=80) + rng.integers(-1, 2, size=(5, 80)), 0, 3)
    return np.where(rng.random(steps.shape) < missing, np.nan, np.array([1, 2, 5, 10])[steps])


def labels_of(table):
    workers, items = np.nonzero(~np.isnan(table))
    return Labels.from_arrays(items, workers, table[workers, items].astype(int))


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alpha_matches_the_krippendorff_library_with_missing_labels(level):
    table = ratings(missing=0.5)
    expected = krippendorff.alpha(table, level_of_measurement=level)
    assert agreement(labels_of(table), level).krippendorff.value == pytest.approx(expected)


def test_fleiss_matches_statsmodels():
    table = ratings(missing=0)
    expected = fleiss_kappa(aggregate_raters(table.T)[0])
    assert agreement(labels_of(table)).fleiss.value == pytest.approx(expected)


def test_cohen_is_scikit_learns_weighted_by_shared_items():
    table = ratings(missing=0.3)
    shared = [
        pair[:, ~np.isnan(pair).any(axis=0)] for pair in map(np.array, combinations(table, 2))
    ]
    kappas = [cohen_kappa_score(*pair) for pair in shared]
    expected = np.average(kappas, weights=[pair.shape[1] for pair in shared])
    assert agreement(labels_of(table)).cohen.value == pytest.approx(expected)
    assert cohen_kappa(*shared[0]).value == pytest.approx(kappas[0])


def test_agreeing_on_four_fifths_of_a_balanced_task_is_a_kappa_of_point_six():
    found = agreement(labels_of(np.array([[0] * 5 + [1] * 5, [0] * 4 + [1, 0] + [1] * 4], float)))
    assert (found.raw.value, found.cohen.value) == pytest.approx((0.8, 0.6))
    assert found.note is None


def test_skewed_labels_get_a_note_beside_their_low_alpha():
    items, workers = np.divmod(np.arange(25), 5)
    found = agreement(Labels.from_arrays(items, workers, ["b"] + ["a"] * 24))
    assert found.krippendorff.value == pytest.approx(0, abs=1e-9)
    assert found.raw.value == pytest.approx(0.92)
    assert "96% of them are “a”" in found.note


@pytest.mark.parametrize(
    ("items", "workers", "values", "reason"),
    [
        ("1122", "abab", "xxxx", "every label is the same"),
        ("1234", "aaaa", "xyxy", "no item has labels from two workers"),
        ("1234", "abab", "xyxy", "no item has labels from two workers"),
        ("1122", "aabb", "xxyy", "no item has labels from two workers"),
    ],
)
def test_degenerate_labels_are_undefined_with_the_reason(items, workers, values, reason):
    found = agreement(Labels.from_arrays(list(items), list(workers), list(values), repeats="all"))
    for coefficient in (found.cohen, found.fleiss, found.krippendorff):
        assert coefficient.value is None
        assert reason in coefficient.reason
