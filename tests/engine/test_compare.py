import pytest

from annoplatform.engine import simulate
from annoplatform.engine.compare import compare_models
from annoplatform.errors import InputError
from benchmarks.class_data import CROWDS, in_corpora


@pytest.mark.parametrize("model", ["easy-items", "item-response", "covariates", "with-classifier"])
def test_the_model_that_made_the_labels_predicts_them_best(model):
    case = CROWDS[model](1200)
    best, *others = compare_models(case.labels, ["vote", "hierarchical", model], **case.options)
    assert (best.model, best.gap) == (model, 0)
    for other in others:
        assert other.gap == pytest.approx(other.log_likelihood - best.log_likelihood)
        assert other.gap < -other.gap_se


def test_no_model_predicts_coin_flips_better_than_chance():
    labels = simulate(600, accuracy=0.5, scale=1e6).labels
    rows = compare_models(labels, ["dawid-skene", "item-response", "easy-items"])
    assert max(row.log_likelihood for row in rows) < -0.68


def test_a_model_that_was_asked_for_says_why_it_refused():
    labels = simulate(60, classes=3).labels
    _, refused = compare_models(labels, ["item-response", "vote"])
    assert refused.log_likelihood is None
    assert "two classes" in refused.note
    with pytest.raises(InputError, match="Cannot compare 'text'"):
        compare_models(labels, ["text"])


def test_large_data_is_sampled_with_its_columns():
    case = in_corpora(2000)
    (row,) = compare_models(case.labels, ["multilevel"], max_labels=900, **case.options)
    assert row.held_out == pytest.approx(0.15 * 900, rel=0.2)
    assert row.log_likelihood > -0.69


def test_single_labels_leave_nothing_to_hide():
    assert compare_models(simulate(100, labels_per_item=1).labels) == []
