"""What the six specialised models of classes all promise."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from annoplatform.engine import MODELS, Labels, Parameters, fit, rescore
from annoplatform.errors import InputError
from benchmarks.class_data import CROWDS, thinned

pytestmark = [pytest.mark.parametrize("model", CROWDS), pytest.mark.filterwarnings("error")]


@cache
def crowd(model):
    return CROWDS[model](300)


def quick(model, labels=None, **options):
    case = crowd(model)
    return fit(labels or case.labels, model, **{"sample": False} | case.options | options)


def test_saved_parameters_rescore_items_as_the_fit_did(model):
    case = crowd(model)
    wrong = {3: str(1 - case.truth[3])}
    result = quick(model, gold=wrong)
    saved = Parameters.from_bytes(result.parameters.to_bytes())
    options = {"gold": wrong, "item_data": case.options.get("item_data")}
    again = rescore(case.labels, saved, **options)
    assert (result.label[3], result.confidence[3]) == (wrong[3], 1)
    # The fit hides each item from its classifier, and the saved classifier has seen them all.
    slack = 0.08 if model == "with-classifier" else 0.002
    assert abs(again.posterior - result.posterior).mean() < slack

    strangers = rescore(replace(case.labels, workers=case.labels.workers + 100), saved, **options)
    assert np.mean(strangers.label == result.label) > 0.8
    assert strangers.confidence != pytest.approx(again.confidence, abs=0.01)


def test_a_warm_start_resumes_where_the_last_fit_ended(model):
    first = quick(model)
    cold, warm = (quick(model, max_iter=1, warm_start=one) for one in (None, first.parameters))
    assert abs(warm.posterior - first.posterior).sum() < abs(cold.posterior - first.posterior).sum()


def test_trust_and_an_earlier_record_move_a_worker(model):
    plain = quick(model).workers.accuracy.mean
    worst, best = int(plain.argmin()), int(plain.argmax())
    moved = quick(model, trusted=[worst], worker_priors={best: np.full((2, 2), 50)})
    assert moved.workers.accuracy.mean[worst] > plain[worst] + 0.1
    assert moved.workers.accuracy.mean[best] < plain[best] - 0.1


def test_the_order_of_the_classes_does_not_matter(model):
    labels = crowd(model).labels
    flipped = replace(labels, classes=labels.classes[::-1], label_index=1 - labels.label_index)
    one, other = quick(model), quick(model, flipped)
    assert other.posterior[:, ::-1] == pytest.approx(one.posterior, abs=0.01)
    for name, column in one.worker_details.items():
        assert other.worker_details[name] == pytest.approx(column, abs=0.01)


def test_mostly_single_labels_do_not_collapse_into_one_class(model):
    case = crowd(model)
    sparse = thinned(case.labels, np.where(np.arange(300) % 20, 1, 2))
    vote = np.mean(fit(sparse, "vote").posterior.argmax(axis=1) == case.truth)
    result = quick(model, sparse, sample=None)
    assert np.mean(result.posterior.argmax(axis=1) == case.truth) > vote - 0.03


@pytest.mark.parametrize(
    ("items", "workers", "values", "classes"),
    [
        ("aabb", "xyxy", "0000", None),
        ("aabb", "xyxy", "0000", "01"),
        ("abcd", "xxxx", "0101", None),
        ("a", "x", "1", "01"),
        ("aaabbb", "xyzxyz", "012210", "0123"),
    ],
)
def test_degenerate_labels_give_finite_results_or_name_another_model(
    model, items, workers, values, classes
):
    labels = Labels.from_arrays(
        *map(list, (items, workers, values)), classes=classes, all_items=list("abcde")
    )
    columns = {"corpus": list("ppqqr"), "size": [1, 2, None, 4, 1e300], "text": list("vwxyz")}
    options = {"draws": 8} if model in ("spam-mixture", "easy-items") else {}
    try:
        result = fit(labels, model, item_data=columns, gold={"d": "0"}, **options)
    except InputError as error:
        refusal = str(error)
    else:
        assert result.posterior.sum(axis=1) == pytest.approx(np.ones(5))
        low, mean, high = (getattr(result.workers.accuracy, n) for n in ("low", "mean", "high"))
        assert np.all((low >= 0) & (low <= mean) & (mean <= high) & (high <= 1))
        assert np.isfinite(result.workers.p_spammer).all()
        assert json.dumps(result.details, allow_nan=False)
        return
    assert any(repr(other) in refusal for other in MODELS if other != model)


def test_free_text_is_refused_for_the_text_model(model):
    numbers = np.arange(4000)
    labels = Labels.from_arrays(numbers // 2, numbers % 7, [f"answer {n}" for n in numbers])
    with pytest.raises(InputError, match="'text'"):
        fit(labels, model)
