import numpy as np
import pytest

from annoplatform.engine import Labels, fit, rescore
from annoplatform.errors import InputError
from benchmarks import scale_data as sets


def error(values, truth):
    return np.sqrt(np.mean((values.astype(float) - truth) ** 2))


def changed(labels, change):
    values = np.array(labels.classes, float)[labels.label_index]
    return Labels.from_arrays(labels.item_index, labels.worker_index, change(values))


def test_recovers_bias_noise_and_spammers_with_honest_intervals():
    crowd = sets.simulate_numbers(2000, spammers=4)
    result = fit(crowd.labels, "scalar")
    for name in ("bias", "noise"):
        assert np.abs(result.worker_details[name] - crowd.planted[name])[4:].mean() < 0.8
    assert (result.workers.p_spammer > 0.5).tolist() == [True] * 4 + [False] * 26
    miss = np.abs(result.label.astype(float) - crowd.truth)
    assert np.mean(miss < 1.96 * result.sd) == pytest.approx(0.95, abs=0.02)
    within = miss < result.details["scales"][0]["tolerance"]
    assert result.confidence.mean() == pytest.approx(within.mean(), abs=0.02)
    in_order = 0.5 + np.arctan(15 / crowd.planted["noise"]) / np.pi
    in_order[:4] = 0.5
    _, low, high = result.workers.accuracy
    assert np.mean((low < in_order) & (in_order < high)) > 0.8


@pytest.mark.parametrize("picked", ["at random", "at the extremes"])
def test_gold_carries_estimates_to_its_own_scale(picked):
    crowd = sets.simulate_numbers(300)
    truth = crowd.truth / 20 + 1
    known = np.arange(20) if picked == "at random" else np.argsort(truth)[np.arange(-10, 10)]
    result = fit(crowd.labels, "scalar", gold={item: truth[item] for item in known})
    assert error(result.label, truth) < 0.25


def test_gold_that_is_all_alike_does_not_flatten_the_scale():
    crowd = sets.simulate_numbers(300)
    known = np.argsort(np.abs(crowd.truth - 50))[:20]
    result = fit(crowd.labels, "scalar", gold={item: round(crowd.truth[item]) for item in known})
    assert error(result.label, crowd.truth) < 5


def test_each_facet_has_its_own_scale():
    crowd = sets.simulate_numbers(600)
    factor = np.array([1, 0.01] * 300)
    labels = changed(crowd.labels, lambda values: values * factor[crowd.labels.item_index])
    result = fit(labels, "scalar", item_data={"facet": ["joy", "fear"] * 300})
    assert error(result.label.astype(float) / factor, crowd.truth) < 4.2
    assert result.sd[1::2].mean() == pytest.approx(result.sd[::2].mean() / 100, rel=0.2)
    later = Labels.from_arrays(["a", "b"], [0, 0], [0.7, 7])
    live = rescore(later, result.parameters, item_data={"facet": ["fear", "new"]})
    assert live.label.astype(float) == pytest.approx([0.65, 7], abs=0.1)


def test_one_wild_value_spoils_nothing():
    crowd = sets.simulate_numbers(300)
    labels = changed(crowd.labels, lambda values: np.append(5_000_000, values[1:]))
    assert error(fit(labels, "scalar").label, crowd.truth) < 4.5


def test_matches_the_mean_on_real_ratings_and_beats_it_among_random_workers(data):
    def gain(change):
        gains = []
        for name in sets.SCALAR_SETS:
            folder = data / "scalar" / name
            case = sets.read_case(folder, change(sets.read_labels(folder)))
            rows = case.truth, fit(case.labels, "scalar").label, sets.plain_mean(case.labels)
            gains.append(np.corrcoef(np.array(rows, float))[0] @ [0, 1, -1])
        return np.mean(gains)

    assert gain(lambda frame: frame) >= 0
    assert gain(sets.with_random_workers) > 0.03


def test_twenty_gold_items_lower_the_error_on_the_other_eighty(data):
    errors = []
    for name in sets.SCALAR_SETS[:4]:
        case = sets.read_case(data / "scalar" / name)
        labels, truth = case.labels, case.truth.astype(float)
        without = fit(labels, "scalar").label
        for known in np.arange(100) % 5 == np.arange(5)[:, None]:
            gold = dict(zip(labels.items[known], truth[known], strict=True))
            ways = fit(labels, "scalar", gold=gold).label, without, sets.plain_mean(labels)
            errors.append([error(way[~known], truth[~known]) for way in ways])
    with_gold, *others = np.mean(errors, axis=0)
    assert with_gold < min(others)


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        ("high", {}, "'high' is not one.*'text'"),
        ("inf", {}, "'inf' is not one"),
        ("1e300", {}, "too large"),
        ("2", {"gold": {0: "two"}}, "gold 'two'"),
        ("2", {"tolerance": 0}, "above 0"),
    ],
)
def test_refuses_what_is_not_a_number(value, options, message):
    with pytest.raises(InputError, match=message):
        fit(Labels.from_arrays([0, 0], [0, 1], ["1", value]), "scalar", **options)
