from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annoplatform.analysis import Corpus, draw_corpora, folds, split, weighted_examples
from annoplatform.errors import InputError

CORPUS = Corpus.from_probabilities("xy", "abc", [[0.2, 0, 0.8], [0, 1, 0]])


def test_weighted_examples_carry_each_possible_label():
    rows, labels, weights = weighted_examples(CORPUS)
    assert list(zip(rows, labels, weights, strict=True)) == [
        (0, "a", 0.2),
        (0, "c", 0.8),
        (1, "b", 1),
    ]


def test_drawn_corpora_follow_the_posterior_and_the_seed():
    drawn = draw_corpora(CORPUS, 4000, seed=1)
    assert set(drawn[:, 0]) == {"a", "c"}
    assert set(drawn[:, 1]) == {"b"}
    assert (drawn[:, 0] == "a").mean() == pytest.approx(0.2, abs=0.02)
    assert (drawn == draw_corpora(CORPUS, 4000, seed=1)).all()
    assert (drawn != draw_corpora(CORPUS, 4000, seed=2)).any()


def test_a_split_keeps_the_shares_and_the_mix_of_labels():
    labels = np.array(["a"] * 900 + ["b"] * 80 + ["c"] * 20)
    parts = split(labels, seed=3)
    assert Counter(parts) == {"train": 800, "dev": 100, "test": 100}
    assert Counter(labels[parts == "test"]) == {"a": 90, "b": 8, "c": 2}
    assert (parts == split(labels, seed=3)).all()
    assert (parts != split(labels, seed=4)).any()


def test_a_grouped_split_is_still_stratified():
    rng = np.random.default_rng(0)
    authors = (300 * rng.random(4000) ** 2).astype(int)
    labels = rng.random(4000) < rng.beta(1, 3, 300)[authors]
    parts = split(labels, groups=authors.tolist())
    assert len(set(zip(authors, parts, strict=True))) == len(set(authors))
    for name, share in {"train": 0.8, "dev": 0.1, "test": 0.1}.items():
        assert (parts == name).mean() == pytest.approx(share, abs=0.005)
        assert labels[parts == name].mean() == pytest.approx(labels.mean(), abs=0.01)
    assert (parts != split(labels, groups=authors.tolist(), seed=1)).mean() > 0.1


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9)), min_size=3), st.booleans())
def test_no_fold_is_empty_and_no_group_is_divided(rows, grouped):
    rows += [("a", 10), ("a", 11), ("b", 12)]
    labels, groups = zip(*rows, strict=True)
    fold = folds(labels, 3, groups=groups if grouped else None)
    assert set(fold) == {0, 1, 2}
    if grouped:
        assert len(set(zip(groups, fold, strict=True))) == len(set(groups))
    else:
        assert np.ptp(np.bincount(fold)) <= 1


def test_items_without_a_group_are_not_one_group():
    assert Counter(folds("a" * 10, 2, groups=[""] * 10)) == {0: 5, 1: 5}


def test_a_part_with_no_share_gets_nothing():
    assert Counter(split("ab" * 5, {"train": 4, "dev": 0, "test": 1})) == {"train": 8, "test": 2}


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: folds("abab", 3, groups="xxyy"), "at least 3 groups; found 2"),
        (lambda: folds("ab", 1), "at least 2 folds"),
        (lambda: split("ab"), "at least 3 items"),
        (lambda: split("abc", {"train": -1, "test": 2}), "negative"),
    ],
)
def test_impossible_divisions_are_refused(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()
