import numpy as np
import pytest

from annoplatform.engine import fit, simulate
from annoplatform.engine.derived import check_fit
from annoplatform.errors import InputError
from benchmarks.class_data import on_a_scale


@pytest.fixture(scope="module")
def fitted():
    case = on_a_scale(1500)
    return case, fit(case.labels, "item-response")


@pytest.mark.parametrize("name", ["bias", "discrimination", "difficulty"])
def test_planted_values_are_recovered_within_their_intervals(fitted, name):
    case, result = fitted
    planted, found = case.planted[name], result.item_details | result.worker_details
    inside = (found[f"{name}_low"] < planted) & (planted < found[f"{name}_high"])
    if name == "difficulty":
        assert inside.mean() == pytest.approx(0.95, abs=0.03)
        assert np.corrcoef(planted, found[name])[0, 1] > 0.5
    else:
        assert inside.mean() > 0.85
        assert np.corrcoef(planted, found[name])[0, 1] > 0.85


def test_its_own_data_pass_its_fit_check_and_fail_the_plain_model_s():
    labels = on_a_scale(600).labels
    assert check_fit(fit(labels, "item-response")).passed
    assert not check_fit(fit(labels, "dawid-skene")).passed


def test_more_classes_are_refused():
    with pytest.raises(InputError, match="'ordinal'"):
        fit(simulate(50, classes=3).labels, "item-response")
