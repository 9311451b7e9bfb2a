import json

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from annoplatform.analysis import Corpus, compare, evaluate
from annoplatform.analysis.measurements import evaluate_numbers
from annoplatform.errors import InputError


def hard(labels):
    return Corpus.from_labels(range(len(labels)), labels)


def soft(chances_of_yes):
    yes = np.asarray(chances_of_yes)
    return Corpus.from_probabilities(range(len(yes)), "ny", np.column_stack([1 - yes, yes]))


@pytest.mark.parametrize("seed", range(4))
def test_scores_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(list("abcd"), 60, p=[0.5, 0.3, 0.15, 0.05])
    guesses = np.where(rng.random(60) < 0.6, truth, rng.choice(list("abe"), 60))
    scores = evaluate(hard(guesses), hard(truth), beta=2)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(truth, guesses))
    for average in ("macro", "micro"):
        options = {"average": average, "zero_division": 0}
        expected = metrics.precision_recall_fscore_support(truth, guesses, beta=2, **options)[:3]
        expected += (metrics.f1_score(truth, guesses, **options),)
        names = ("precision", "recall", "f_beta", "f1")
        assert [getattr(scores, f"{average}_{n}") for n in names] == pytest.approx(expected)
    matrix = metrics.confusion_matrix(truth, guesses, labels=scores.classes)
    assert scores.confusion == matrix.tolist()


def test_items_are_paired_by_id_and_the_rest_is_reported():
    truth = Corpus.from_labels(["007", "7", "x"], "aba")
    guesses = Corpus.from_labels(["7", "other", "007"], "bba")
    scores = evaluate(guesses, truth)
    assert (scores.items, scores.accuracy, len(scores.warnings)) == (2, 1, 2)
    strict = evaluate(guesses, truth, missing_is_wrong=True)
    assert (strict.unanswered, strict.micro_precision) == (1, 1)
    assert strict.accuracy == strict.micro_recall == pytest.approx(2 / 3)


def test_expected_scores_average_over_the_posterior():
    scores = evaluate(soft([0.8, 0.4]), soft([0.9, 0.6]))
    assert scores.accuracy == 0.5
    assert scores.expected_accuracy == pytest.approx((0.9 + 0.4) / 2)
    assert scores.log_loss == pytest.approx(-np.log([0.8, 0.4]).mean())
    cross_entropy = -np.dot([0.9, 0.1, 0.6, 0.4], np.log([0.8, 0.2, 0.4, 0.6])) / 2
    assert scores.expected_log_loss == pytest.approx(cross_entropy)


@pytest.mark.parametrize("size", [300, 5000])
def test_posterior_intervals_are_those_of_the_binomial(size):
    scores = evaluate(soft([0.7] * size), soft([0.8] * size))
    low, high = np.array(stats.binom.interval(0.95, size, 0.8)) / size
    accuracy, loss = scores.intervals["expected_accuracy"], scores.intervals["expected_log_loss"]
    close = (high - low) / 15
    assert (accuracy.low, accuracy.high) == pytest.approx((low, high), abs=close)
    losses = [-np.dot([right, 1 - right], np.log([0.7, 0.3])) for right in (high, low)]
    assert (loss.low, loss.high) == pytest.approx(losses, abs=close)


def test_a_perfect_score_on_few_items_is_not_certain():
    scores = evaluate(hard("abab"), hard("abab"))
    assert scores.intervals["accuracy"].low < 0.6
    assert scores.intervals["macro_f1"].low < 0.7


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (12, 5), (3, 20)])
def test_the_chance_of_being_better_follows_the_disagreements(wins, losses):
    truth = "ab" * 50
    flipped = "ba" * 50
    first = truth[:wins] + flipped[wins : wins + losses] + truth[wins + losses :]
    second = flipped[:wins] + truth[wins:]
    found = compare(hard(first), hard(second), hard(truth))
    exact = stats.beta.sf(0.5, wins + 0.5, losses + 0.5)
    assert found.probability_better == pytest.approx(exact, abs=0.025)
    assert found.probability_better_here == (wins > losses)
    assert found.accuracy_difference.mean == pytest.approx((wins - losses) / 100)


def test_a_win_on_doubtful_items_counts_for_little():
    first, second = hard("y" * 9 + "n" * 20), hard("n" * 29)
    sure = compare(first, second, soft([0.99] * 9 + [0] * 20))
    unsure = compare(first, second, soft([0.55] * 9 + [0] * 20))
    assert sure.probability_better > 0.99
    assert unsure.probability_better_here == pytest.approx(stats.binom.sf(4, 9, 0.55), abs=0.03)
    assert 0.5 < unsure.probability_better < 0.65


def test_a_system_does_not_beat_itself():
    found = compare(hard("abb"), hard("abb"), hard("aab"))
    assert (found.probability_better, found.probability_better_here) == (0.5, 0.5)


def test_labels_that_a_tool_respelled_still_match():
    scores = evaluate(hard(["1.0", "TRUE", "1.5"]), hard(["1", "True", "1"]))
    assert scores.accuracy == pytest.approx(2 / 3)
    assert "The predicted label '1.0' is read as '1'." in scores.warnings


@pytest.mark.parametrize("guesses", ["aa", "ab", "bb"])
def test_one_true_class_gives_numbers(guesses):
    scores = evaluate(hard(guesses), hard("aa"))
    assert json.loads(json.dumps(scores.as_dict(), allow_nan=False))["accuracy"] == (
        guesses.count("a") / 2
    )


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: evaluate(hard("01"), hard("ny")), "share no label"),
        (lambda: evaluate(Corpus.from_labels("x", "y"), hard("ny")), "No predicted item"),
        (lambda: evaluate(hard("ny"), hard("ny"), beta=0), "Beta"),
        (lambda: Corpus.from_labels("xx", "ny"), "'x' occurs 2 times"),
        (lambda: Corpus.from_probabilities("x", "ny", [[30, 70]]), "add up to 1"),
        (lambda: Corpus.from_probabilities("x", "ny", [[np.nan, 1]]), "add up to 1"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_numbers_are_scored_by_error_and_correlation():
    scores = evaluate_numbers({"b": 4, "a": 1, "c": 9}, {"a": 1, "b": 2, "c": 3})
    assert scores.mean_absolute_error == pytest.approx(8 / 3)
    assert scores.pearson == pytest.approx(stats.pearsonr([1, 4, 9], [1, 2, 3]).statistic)
    assert scores.spearman == pytest.approx(1)
    assert evaluate_numbers({"a": 1, "b": 1}, {"a": 1, "b": 2}).pearson is None
