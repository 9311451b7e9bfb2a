import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from annoplatform.engine import Interval, Labels, fit, simulate
from annoplatform.engine.derived import (
    agreement,
    coding_standard,
    compare_versions,
    corpus_accuracy,
    probability_better,
    worker_kappa,
    worker_traits,
)
from annoplatform.engine.derived.standard import expected_kappa
from annoplatform.engine.derived.workers import (
    busiest_share,
    information_per_label,
    probability_best,
)
from annoplatform.errors import InputError


def beta_interval(hits, misses):
    rate = stats.beta(hits, misses)
    return Interval(rate.mean(), *rate.interval(0.95))


def fitted(accuracy, seed=0, **options):
    crowd = simulate(600, 30, 5, accuracy=accuracy, seed=seed, **options)
    return crowd, fit(crowd.labels, "hierarchical", sample=False)


def test_a_perfect_worker_and_a_liar_give_one_bit_and_a_spammer_none():
    confusions = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0.9, 0.1], [0.9, 0.1]]])
    assert information_per_label(confusions, np.array([0.5, 0.5])) == pytest.approx([1, 1, 0])


def test_the_probability_of_being_better_or_best_matches_brute_force():
    hits, misses = np.array([40, 18, 70, 30]), np.array([10, 3, 20, 60])
    draws = np.random.default_rng(0).beta(hits, misses, size=(100_000, 4))
    better = probability_better(beta_interval(40, 10), beta_interval(18, 3))
    assert better == pytest.approx(np.mean(draws[:, 0] > draws[:, 1]), abs=0.01)
    best = np.bincount(draws.argmax(axis=1), minlength=4) / len(draws)
    assert probability_best(beta_interval(hits, misses)) == pytest.approx(best, abs=0.03)


def test_bias_points_to_the_class_that_is_said_too_often():
    rng = np.random.default_rng(0)
    truth = rng.random(400) < 0.5
    said = np.where(rng.random((5, 400)) < 0.3, True, truth)
    workers, items = np.divmod(np.arange(said.size), 400)
    values = np.where(said.ravel(), "cat", "dog")
    for positive, sign in (("cat", 1), ("dog", -1)):
        result = fit(Labels.from_arrays(items, workers, values, positive=positive), "dawid-skene")
        assert worker_traits(result).bias == pytest.approx([0.3 * sign] * 5, abs=0.1)
        assert coding_standard(result).bias.mean == pytest.approx(0.3 * sign, abs=0.05)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_pool_and_its_kappa_are_those_simulated(classes):
    covered = []
    for seed in range(10):
        crowd = simulate(600, 30, 5, classes=classes, accuracy=0.85, seed=seed)
        result = fit(crowd.labels, "hierarchical", chains=2, draws=100)
        standard, pool = coding_standard(result), crowd.confusion.mean(axis=0)
        kappa = expected_kappa(pool, pool, crowd.prevalence)
        assert kappa == pytest.approx(agreement(crowd.labels).fleiss.value, abs=0.05)
        covered.append(standard.kappa.low < kappa < standard.kappa.high)
        accuracies = np.einsum("wkk,k->w", crowd.confusion, crowd.prevalence)
        assert standard.accuracy.mean == pytest.approx(accuracies.mean(), abs=0.03)
        assert standard.spread == pytest.approx(accuracies.std(), abs=0.03)
        assert standard.new_pair_kappa.low < standard.kappa.low
        assert standard.p_reliable == 0
    assert sum(covered) >= 8


def test_only_a_nearly_perfect_pool_clears_a_kappa_of_point_eight():
    assert coding_standard(fitted(0.98)[1]).p_reliable > 0.95


def test_kappa_is_found_for_two_workers_who_share_no_item():
    labels = simulate(2000, 5, 5, accuracy=0.85, seed=1).labels
    table = np.empty((5, 2000), int)
    table[labels.worker_index, labels.item_index] = labels.label_index
    hidden = (labels.worker_index < 2) & (labels.item_index % 2 == labels.worker_index)
    result = fit(labels.select(~hidden), "dawid-skene")
    kappa = worker_kappa(result, *labels.workers[:2].tolist())
    assert kappa.low < cohen_kappa_score(table[0], table[1]) < kappa.high < kappa.low + 0.15
    with pytest.raises(InputError, match="nobody"):
        worker_kappa(result, "nobody", "either")


def test_better_instructions_show_as_a_probably_higher_kappa():
    before, after = fitted(0.75)[1], fitted(0.88, seed=1)[1]
    assert compare_versions(before, after).p_kappa_higher > 0.99
    assert compare_versions(after, before).p_accuracy_higher < 0.01
    assert compare_versions(before, before).p_kappa_higher == pytest.approx(0.5, abs=0.08)


def test_expected_accuracy_is_the_real_one_where_the_model_is_true():
    crowd, result = fitted(0.75)
    real = np.mean(result.posterior.argmax(axis=1) == crowd.truth)
    narrow, honest = corpus_accuracy(result, model_error=0), corpus_accuracy(result)
    assert honest.low < narrow.low < real < narrow.high < honest.high


def test_the_busiest_tenth_is_at_least_one_worker():
    assert busiest_share(np.array([1, 6, 3])) == 0.6
    assert busiest_share(np.array([5] * 20)) == 0.1
