import numpy as np
import pytest

from annoplatform.engine import fit, rescore
from annoplatform.errors import InputError
from benchmarks.class_data import with_text


def gain(case):
    fits = (fit(case.labels, model, **case.options) for model in ("with-classifier", "dawid-skene"))
    ours, theirs = (np.mean(one.posterior.argmax(axis=1) == case.truth) for one in fits)
    return ours - theirs


@pytest.mark.parametrize("per_item", [1, 2])
def test_telling_text_helps_and_random_text_does_no_harm(per_item):
    assert gain(with_text(1000, per_item=per_item)) > 0.04
    assert gain(with_text(1000, per_item=per_item, telling=0)) > -0.005


def test_workers_accuracies_are_recovered():
    case = with_text(2000)
    planted = np.einsum("wkk->w", case.planted["confusion"]) / 2
    accuracy = fit(case.labels, "with-classifier", **case.options).workers.accuracy
    assert np.corrcoef(planted, accuracy.mean)[0, 1] > 0.8
    assert np.mean((accuracy.low < planted) & (planted < accuracy.high)) >= 0.8


@pytest.mark.parametrize("kind", ["words", "no spaces", "numbers"])
def test_items_that_nobody_labelled_are_scored(kind):
    case = with_text(1000)
    column = case.options["item_data"]["text"]
    if kind == "no spaces":
        column = ["".join(chr(0x4E00 + int(w[1:])) for w in text.split()) for text in column]
    elif kind == "numbers":
        column = np.random.default_rng(5).normal(3 * case.truth)
    labels = case.labels.select(case.labels.item_index < 800)
    result = fit(labels, "with-classifier", item_data={"column": column})
    assert np.mean(result.posterior[800:].argmax(axis=1) == case.truth[800:]) > 0.8
    assert result.details["classifier"]["items scored without a label"] == 200
    again = rescore(labels, result.parameters, item_data={"column": column})
    assert again.posterior[800:] == pytest.approx(result.posterior[800:])


def test_labels_without_item_columns_are_refused():
    with pytest.raises(InputError, match="'auto'"):
        fit(with_text(50).labels, "with-classifier")
