from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from annoplatform.engine import Labels, fit
from benchmarks.class_data import with_spammers


@pytest.mark.parametrize(("classes", "sample"), [(2, True), (2, False), (4, False)])
def test_planted_spammers_are_found(classes, sample):
    case = with_spammers(800, classes=classes)
    result = fit(case.labels, "spam-mixture", sample=sample, chains=2, draws=100)
    assert (result.workers.p_spammer > 0.5).tolist() == case.planted["spammer"].tolist()
    accuracy = result.details["accuracy of the average worker"]
    assert accuracy["without spammers"]["mean"] == pytest.approx(0.85, abs=0.04)
    with_them = 0.75 * 0.85 + 0.25 / classes
    assert accuracy["with spammers"]["mean"] == pytest.approx(with_them, abs=0.04)


def test_a_reliably_wrong_worker_is_no_spammer():
    case = with_spammers(800)
    labels, contrary = case.labels, case.planted["spammer"].argmin()
    given = labels.label_index ^ (labels.worker_index == contrary)
    workers = fit(replace(labels, label_index=given), "spam-mixture", sample=False).workers
    assert workers.accuracy.high[contrary] < 0.4
    assert workers.p_spammer[contrary] < 0.05


@pytest.mark.parametrize("sample", [True, False])
def test_it_names_the_busy_spammers_of_rte(data, sample):
    labels = Labels.from_frame(pd.read_csv(data / "rte" / "labels.csv"))
    result = fit(labels, "spam-mixture", sample=sample, draws=400)
    assert [row["worker"] for row in result.details["spammers"][:3]] == ["w008", "w009", "w007"]
    assert np.all(result.workers.p_spammer[np.isin(labels.workers, ["w001", "w003"])] < 0.01)
    accuracy = result.details["accuracy of the average label"]
    assert accuracy["without spammers"]["mean"] > accuracy["with spammers"]["high"] + 0.05
