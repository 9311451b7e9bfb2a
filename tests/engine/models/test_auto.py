import tracemalloc

import numpy as np
import pytest

from annoplatform.engine import Labels, fit, rescore, simulate
from annoplatform.errors import InputError


def right(result, crowd):
    return np.mean(result.posterior.argmax(axis=1) == crowd.truth)


@pytest.mark.parametrize("classes", [2, 5])
def test_a_lone_label_is_taken_but_not_trusted(classes):
    labels = simulate(500, labels_per_item=1, classes=classes).labels
    result = fit(labels)
    assert result.posterior.argmax(axis=1).tolist() == labels.label_index.tolist()
    assert result.confidence.max() < 0.9


def test_a_young_project_follows_the_vote_and_is_surer_where_it_is_unanimous():
    values = ["yes"] * 3 + ["no", "no", "yes"]
    result = fit(Labels.from_arrays([1, 1, 1, 2, 2, 2], list("uvwuvw"), values))
    assert result.label.tolist() == ["yes", "no"]
    assert 0.99 > result.confidence[0] > 0.9 > result.confidence[1]


def test_an_item_without_labels_has_the_prevalence():
    labels = simulate(300, prevalence=0.2).labels
    result = fit(labels.select(labels.item_index < 200))
    assert result.posterior[-1] == pytest.approx(result.prevalence.mean, abs=0.02)
    assert result.prevalence.mean[1] == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize("labels_per_item", [3, 5])
def test_a_rare_class_stays_rare_and_is_found(labels_per_item):
    crowd = simulate(10_000, 20, labels_per_item, prevalence=0.02, accuracy=0.9)
    result = fit(crowd.labels)
    assert result.prevalence.mean[1] == pytest.approx(0.02, abs=0.01)
    assert np.mean(result.label[crowd.truth == 1] == "1") > 0.7
    assert right(result, crowd) > right(fit(crowd.labels, "vote"), crowd)


def test_gold_sets_the_caution():
    independent, fooled = simulate(800, accuracy=0.75), simulate(800, 20, 7, hard=0.5)
    for crowd, sign in ((independent, 1), (fooled, -1)):
        plain, tuned = fit(crowd.labels), fit(crowd.labels, gold=crowd.gold(400))
        assert sign * (tuned.confidence[400:].mean() - plain.confidence[400:].mean()) > 0


def test_a_warm_start_from_a_young_project_leaves_no_trace():
    labels = simulate(400).labels
    young = fit(labels.select(labels.item_index < 5)).parameters
    np.testing.assert_array_equal(fit(labels, warm_start=young).posterior, fit(labels).posterior)


def test_sampling_adds_draws_and_leaves_the_items_alone():
    labels = simulate(200).labels
    fast, sampled = fit(labels), fit(labels, sample=True)
    assert fast.draws is None
    assert max(sampled.draws.r_hat.values()) < 1.05
    np.testing.assert_array_equal(sampled.posterior, fast.posterior)


def typed_answers(n_items):
    items, workers = np.repeat(np.arange(n_items), 3), np.arange(3 * n_items) % 50
    values = [f"{'typo' if row % 6 == 0 else 'word'}{item}" for row, item in enumerate(items)]
    return Labels.from_arrays(items, workers, values)


def test_numbers_and_free_text_are_noticed():
    assert "'scalar'" in fit(simulate(60, classes=15).labels).warnings[0]
    assert "'text'" in fit(typed_answers(20)).warnings[0]
    assert not fit(simulate(100, classes=list("abcdefghijkl")).labels).warnings


@pytest.mark.parametrize("model", ["auto", "vote"])
def test_hundreds_of_classes_are_scored_without_confusion_matrices(model):
    labels = typed_answers(500)
    result = fit(labels, model)
    assert result.label.tolist() == [f"word{item}" for item in range(500)]
    assert result.workers.confusion is None
    np.testing.assert_allclose(rescore(labels, result.parameters).posterior, result.posterior)


def test_thousands_of_distinct_labels_take_little_memory():
    labels = typed_answers(3000)
    tracemalloc.start()
    result = fit(labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert (result.model, result.label[0]) == ("text", "word0")
    assert "too many" in result.warnings[0]
    for model in ("vote", "dawid-skene", "hierarchical"):
        with pytest.raises(InputError, match="Use 'text'"):
            fit(labels, model)
