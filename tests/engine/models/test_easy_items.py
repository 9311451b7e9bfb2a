import numpy as np
import pandas as pd
import pytest

from annoplatform.engine import Labels, fit
from annoplatform.engine.derived import check_fit
from annoplatform.errors import InputError
from benchmarks.class_data import thinned, with_easy_items


@pytest.mark.parametrize("sample", [True, False])
def test_each_class_s_share_of_easy_items_is_recovered(sample):
    case = with_easy_items(2000)
    result = fit(case.labels, "easy-items", sample=sample, chains=2, draws=150)
    shares = result.details["share of easy items"].values()
    for share, planted in zip(shares, case.planted["share"], strict=True):
        assert share["low"] < planted < share["high"] < share["low"] + 0.15
    p_easy, easy = result.item_details["probability_easy"], case.planted["easy"]
    assert p_easy[easy].mean() > 0.8
    assert p_easy[~easy].mean() < 0.1
    right = case.labels.label_index == case.truth[case.labels.item_index]
    observed = np.bincount(case.labels.worker_index, right) / case.labels.per_worker
    assert result.workers.accuracy.mean == pytest.approx(observed, abs=0.04)


@pytest.mark.parametrize("sample", [True, False])
def test_it_predicts_the_dentists_counts(data, sample):
    labels = Labels.from_frame(pd.read_csv(data / "dentists" / "labels.csv"))
    cells = check_fit(fit(labels, "easy-items", sample=sample, chains=2, draws=200)).by_count
    assert [cell.inside for cell in cells] == [True] * 6
    expected = [1880, 1064, 404, 251, 170, 100]
    assert [cell.expected for cell in cells] == pytest.approx(expected, abs=15)


def test_single_labels_are_refused():
    with pytest.raises(InputError, match="'hierarchical'"):
        fit(thinned(with_easy_items(50).labels, 1), "easy-items")
