import numpy as np
import pandas as pd
import polars as pl
import pytest

from annoplatform.engine import Labels
from annoplatform.errors import InputError


def rows(labels):
    columns = labels.items, labels.workers, np.array(labels.classes)
    indexes = labels.item_index, labels.worker_index, labels.label_index
    return list(zip(*(c[i].tolist() for c, i in zip(columns, indexes, strict=True)), strict=True))


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "NA", "null", "", "北京", "a\0"],
        [2**60 + 1, 2**60, -4, 0],
        np.array([5, 0, 3], np.uint8),
    ],
)
def test_ids_come_back_as_given(ids):
    labels = Labels.from_arrays(ids, ids, ["x"] * len(ids))
    assert rows(labels) == [(one, one, "x") for one in ids]


def test_a_value_that_first_appears_late_is_encoded():
    values = np.zeros(30_000, int)
    values[[0, -1]] = 2, 1
    labels = Labels.from_arrays(np.arange(30_000), values, values)
    assert labels.per_worker.tolist() == [29_998, 1, 1]


def test_numbered_names_and_numeric_classes_sort_as_people_expect():
    labels = Labels.from_arrays([1, 2, 3], ["w10", "w2", "w1"], [10.0, 2, -1.5])
    assert labels.workers.tolist() == ["w1", "w2", "w10"]
    assert labels.classes == ("-1.5", "2", "10")


def test_a_repeat_counts_once_unless_all_are_kept():
    columns = ["a", "b", "a", "a"], ["w", "w", "w", "v"], ["no", "no", "yes", "yes"]
    first, every = Labels.from_arrays(*columns), Labels.from_arrays(*columns, repeats="all")
    assert rows(first) == [("a", "w", "no"), ("b", "w", "no"), ("a", "v", "yes")]
    assert (first.repeats, every.repeats, len(every)) == (1, 1, 4)
    assert every.per_item.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("values", "chosen", "positive", "guessed"),
    [
        (["YES", "zero"], None, "YES", False),
        ([True, False], None, "True", False),
        (["cat", "dog"], None, "dog", True),
        ([0, 1], 0, "0", False),
    ],
)
def test_the_positive_class(values, chosen, positive, guessed):
    labels = Labels.from_arrays([1, 2], [1, 1], values, positive=chosen)
    assert (labels.positive, labels.positive_guessed) == (positive, guessed)


def test_classes_and_items_without_labels_can_be_named():
    labels = Labels.from_arrays([2**60], [1], ["b"], classes=["c", "b"], all_items=[4, 2**60, 9])
    assert labels.items.tolist() == [4, 9, 2**60]
    assert (labels.classes, labels.per_item.tolist()) == (("c", "b"), [0, 0, 1])


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("item", ["item", "task"])
def test_frames_are_read(make, item):
    frame = make({item: ["a", "b"], "worker": [3, 4], "label": ["x", "y"]})
    assert rows(Labels.from_frame(frame)) == [("a", 3, "x"), ("b", 4, "y")]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (([1], [1, 2], [1]), {}, "differ in length: 1, 2, 1"),
        (([1, 2], [1, 2], ["a", None]), {}, "Row 2 has no label"),
        ((np.array([1, np.nan]), [1, 2], [0, 1]), {}, "Row 2 has no item"),
        (([1], [1], [["a"]]), {}, "text or a number"),
        (([1], [1], ["c"]), {"classes": ["a", "b"]}, "'c' is not one of 'a', 'b'"),
        (([1, 2], [1, 1], ["a", "b"]), {"positive": "c"}, "positive class 'c'"),
        (([1], [1], [1]), {"repeats": "last"}, "'first' or 'all'"),
    ],
)
def test_bad_columns_are_refused_with_the_cause(columns, options, message):
    with pytest.raises(InputError, match=message):
        Labels.from_arrays(*columns, **options)


def test_a_missing_column_is_named_beside_those_seen():
    with pytest.raises(InputError, match="'worker' among 'item', 'who', 'label'"):
        Labels.from_frame(pd.DataFrame({"item": [1], "who": [1], "label": [1]}))
