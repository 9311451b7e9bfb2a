import numpy as np
import pytest

from annoplatform.engine import Labels, fit
from annoplatform.errors import InputError
from benchmarks.scale_data import read_case, simulate_ratings

WORDS = np.array(["awful", "poor", "fair", "good", "great"])


def test_recovers_bias_noise_cut_points_and_spammers():
    crowd = simulate_ratings(2000, spammers=3)
    result = fit(crowd.labels, "ordinal")
    found, planted = result.worker_details, crowd.planted
    assert np.abs(found["bias"] - planted["bias"])[3:].mean() < 0.1
    assert np.abs(found["noise"] - planted["noise"])[3:].mean() < 0.13
    assert result.details["cut points"] == pytest.approx(planted["cuts"], abs=0.12)
    assert (result.workers.p_spammer > 0.5).tolist() == [True] * 3 + [False] * 27
    right = result.label.astype(int) == crowd.truth
    assert result.confidence.mean() == pytest.approx(right.mean(), abs=0.04)


def test_errs_less_than_dawid_skene_on_web_relevance(data):
    web = read_case(data / "categorical" / "web")
    ours, theirs = (
        np.nanmean(np.abs(fit(web.labels, model).label.astype(float) - web.truth.astype(float)))
        for model in ("ordinal", "dawid-skene")
    )
    assert ours < theirs - 0.02


def test_words_take_their_order_from_the_classes_or_the_option():
    numbers = simulate_ratings(200).labels
    columns = numbers.item_index, numbers.worker_index, WORDS[numbers.label_index]
    expected = WORDS[fit(numbers, "ordinal").posterior.argmax(axis=1)].tolist()
    assert fit(Labels.from_arrays(*columns, classes=WORDS), "ordinal").label.tolist() == expected
    unordered = Labels.from_arrays(*columns)
    assert fit(unordered, "ordinal", order=", ".join(WORDS)).label.tolist() == expected
    with pytest.raises(InputError, match="'auto'"):
        fit(unordered, "ordinal")
    with pytest.raises(InputError, match="leaves out the rating 'awful'"):
        fit(unordered, "ordinal", order=WORDS[1:])


def test_refuses_a_slider_and_names_scalar():
    with pytest.raises(InputError, match="'scalar'"):
        fit(Labels.from_arrays(range(100), [0] * 100, range(100)), "ordinal")
