from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from annoplatform.engine import Labels, fit, simulate
from annoplatform.errors import InputError
from benchmarks.class_data import with_effects


def effects(result, true="(all)"):
    rows = result.details["effects on the log odds of a right label"]
    return {row["column"]: row for row in rows if row["true class"] == true}


def test_planted_effects_are_recovered_and_an_idle_column_has_none():
    case = with_effects(2000)
    result = fit(case.labels, "covariates", **case.options)
    found = effects(result)
    for name, planted in case.planted.items():
        assert found[name]["low"] < planted < found[name]["high"]
    assert found["trained"]["low"] > 0
    assert found["length"]["high"] < -0.05
    assert result.details["correlation of sensitivity and specificity"] > 0.2


def test_learning_on_the_job_is_recovered():
    crowd = simulate(1500, 30, 5)
    labels, rng = crowd.labels, np.random.default_rng(1)
    done = pd.Series(labels.worker_index).groupby(labels.worker_index).cumcount().to_numpy()
    right = rng.random(len(labels)) < expit(0.25 * np.log2(1 + done))
    labels = replace(labels, label_index=(crowd.truth[labels.item_index] == right).astype(int))
    (effect,) = effects(fit(labels, "covariates", experience=True)).values()
    assert 0.1 < effect["low"] < 0.25 < effect["high"]


def test_capitals_make_workers_mistake_plain_words_for_names(data):
    labels = Labels.from_frame(pd.read_csv(data / "ner" / "labels.csv"))
    tokens = pd.read_csv(data / "ner" / "items.csv", index_col="item").loc[labels.items]
    result = fit(
        labels, "covariates", item_data={"capitalised": tokens["capitalised"]}, sample=False
    )
    # With every true tag given as gold, the effect is -1.9 and I-MISC's share is under 1%.
    assert effects(result, "O")["capitalised"]["mean"] == pytest.approx(-1.9, abs=0.4)
    assert result.prevalence.mean[labels.classes.index("I-MISC")] < 0.03


def test_columns_can_be_chosen_and_unusable_ones_are_named():
    case = with_effects(100)
    columns = case.options["item_data"] | {"text": [f"a {n}" for n in range(100)], "one": [1] * 100}
    warnings = " ".join(fit(case.labels, "covariates", item_data=columns, sample=False).warnings)
    assert "'text', which is free text" in warnings
    assert "'one', which is the same throughout" in warnings
    chosen = fit(case.labels, "covariates", columns="trained, length", sample=False, **case.options)
    assert list(effects(chosen)) == ["length", "trained"]
    with pytest.raises(InputError, match=r"No column 'size'.*'length'"):
        fit(case.labels, "covariates", columns=["size"], **case.options)
    with pytest.raises(InputError, match="'with-classifier' for free text"):
        fit(case.labels, "covariates", item_data=columns, columns="text")
