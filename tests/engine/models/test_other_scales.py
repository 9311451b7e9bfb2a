"""What `ordinal`, `scalar`, `sequence` and `text` all promise."""

import json
from dataclasses import replace

import numpy as np
import pytest

from annoplatform.engine import Labels, Parameters, fit, rescore
from benchmarks import scale_data as sets

CROWDS = {
    "ordinal": lambda: sets.simulate_ratings(200),
    "scalar": lambda: sets.simulate_numbers(200),
    "sequence": lambda: sets.simulate_tokens(3000),
    "text": lambda: sets.simulate_texts(200, words=4),
}
pytestmark = [pytest.mark.parametrize("model", CROWDS), pytest.mark.filterwarnings("error")]


def in_a_row(labels):
    return {"sequence": [0] * len(labels.items), "position": range(len(labels.items))}


def test_rescoring_from_saved_parameters_repeats_the_fit(model):
    crowd = CROWDS[model]()
    options = {"item_data": crowd.item_data, "gold": {3: crowd.truth[3]}}
    result = fit(crowd.labels, model, **options)
    saved = Parameters.from_bytes(result.parameters.to_bytes())
    again = rescore(crowd.labels, saved, **options)
    assert again.label.tolist() == result.label.tolist()
    assert again.confidence == pytest.approx(result.confidence)
    assert (result.label[3], result.confidence[3]) == (str(crowd.truth[3]), 1)

    strangers = replace(crowd.labels, workers=crowd.labels.workers + 1000)
    by_pool = rescore(strangers, saved, **options).confidence
    assert by_pool.mean() == pytest.approx(result.confidence.mean(), abs=0.2)
    assert by_pool != pytest.approx(result.confidence)


def test_a_warm_start_takes_fewer_steps(model):
    crowd, cold, warm = CROWDS[model](), [], []
    options = {"item_data": crowd.item_data}
    first = fit(crowd.labels, model, progress=lambda done, _: cold.append(done), **options)
    options["warm_start"] = first.parameters
    fit(crowd.labels, model, progress=lambda done, _: warm.append(done), **options)
    assert len(warm) < len(cold)


def test_a_trusted_worker_wins_a_dispute(model):
    labels = Labels.from_arrays(np.arange(8) // 2, [0, 1] * 4, [1, 2, 2, 1, 1, 1, 2, 2])
    for worker, expected in enumerate(([1, 2], [2, 1])):
        result = fit(labels, model, trusted=[worker], item_data=in_a_row(labels))
        assert result.label[:2].astype(float).round().tolist() == expected


@pytest.mark.parametrize(
    ("items", "workers", "values"),
    [
        ([0], [0], [3]),
        ([0, 0], [0, 1], [1, 2]),
        ([0, 1, 2], [0, 0, 0], [1, 2, 3]),
        ([0, 1, 2], [0, 1, 2], [1, 2, 3]),
        (list(range(20)) * 3, np.arange(60) // 20, [1] * 60),
        (list(range(20)) * 3, np.arange(60) // 20, [1, 2] * 30),
        ([0] * 2000, range(2000), [1, 2, 2, 2] * 500),
    ],
    ids=["one label", "a tie", "one worker", "no overlap", "one class", "unanimous", "one item"],
)
@pytest.mark.parametrize("gold", [None, {0: 4, 99: 1}])
def test_degenerate_data_gives_a_finite_result(model, items, workers, values, gold):
    labels = Labels.from_arrays(items, workers, values, all_items=[98, 99])
    result = fit(labels, model, gold=gold, item_data=in_a_row(labels))
    mean, low, high = result.workers.accuracy
    for shares in (result.confidence, result.workers.p_spammer, mean, low, high):
        assert ((shares >= 0) & (shares <= 1)).all()
    assert (low <= high).all()
    assert all(np.isfinite(column).all() for column in result.worker_details.values())
    assert json.dumps(result.details, allow_nan=False)
    assert all(isinstance(label, str) for label in result.label)


def test_an_unlabelled_item_is_the_least_certain(model):
    values = np.tile(np.random.default_rng(0).integers(1, 4, 40), 3)
    labels = Labels.from_arrays(np.arange(120) % 40, np.arange(120) // 40, values, all_items=[40])
    result = fit(labels, model, item_data=in_a_row(labels))
    assert result.confidence[40] < 0.7 < result.confidence[:40].min()
    nothing = rescore(labels.select(np.arange(0)), result.parameters, item_data=in_a_row(labels))
    assert nothing.confidence.max() < 0.7
