import numpy as np
import pandas as pd
import pytest

from annoplatform.engine import Labels, fit, simulate
from annoplatform.engine.derived import check_fit, gold_counts, suspect_gold


def test_the_plain_model_fails_its_fit_check_on_the_dentists(data):
    labels = Labels.from_frame(pd.read_csv(data / "dentists/labels.csv"))
    check = check_fit(fit(labels, "dawid-skene"))
    assert [cell.observed for cell in check.by_count] == [1880, 1065, 404, 247, 173, 100]
    expected = [cell.expected for cell in check.by_count]
    assert expected == pytest.approx([1836, 1156, 313, 290, 216, 58], abs=7)
    assert sum(not cell.inside for cell in check.by_count) >= 4
    assert (len(check.by_pattern), check.pattern_chi_square) == (32, pytest.approx(132, abs=8))
    assert not check.passed


@pytest.mark.parametrize("classes", [2, 3])
def test_the_fit_check_passes_true_models_and_notices_hard_items(classes):
    def check(hard):
        crowd = simulate(1500, 20, 7, classes=classes, accuracy=0.9, hard=hard, seed=2)
        return check_fit(fit(crowd.labels, "dawid-skene"))

    assert check(hard=0).passed
    assert not check(hard=0.25).passed


def test_there_is_no_fit_check_without_a_model_or_without_overlap():
    assert check_fit(fit(simulate(50, 5, 3).labels, "vote")) is None
    assert check_fit(fit(simulate(50, 5, 1).labels, "dawid-skene")) is None


def test_wrong_gold_is_suspected_and_right_gold_is_not():
    crowd = simulate(300, 12, 9, classes=3, accuracy=0.9, seed=0)
    gold, classes = crowd.gold(60), crowd.labels.classes
    assert suspect_gold(fit(crowd.labels, gold=gold)) == []
    wrong = {item: classes[classes.index(gold[item]) - 1] for item in list(gold)[:3]}
    suspects = suspect_gold(fit(crowd.labels, gold=gold | wrong))
    assert {(s.item, s.gold, s.label) for s in suspects} == {
        (item, wrong[item], gold[item]) for item in wrong
    }


def test_counts_against_gold_are_plain_counts():
    labels = Labels.from_arrays([1, 2, 3, 1, 2, 3], list("aaabbc"), [1, 0, 1, 0, 0, 1])
    counts = gold_counts(fit(labels, "vote", gold={1: 1, 2: 0}))
    found = np.array([counts.labels, counts.right, counts.positives, counts.positives_right])
    assert found.T.tolist() == [[2, 2, 1, 1], [2, 1, 1, 0], [0, 0, 0, 0]]
    assert gold_counts(fit(labels, "vote")) is None
