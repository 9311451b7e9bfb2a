import numpy as np
import pytest

from annoplatform.engine import fit
from annoplatform.engine.records import WorkerRecord, worker_priors
from annoplatform.errors import InputError
from benchmarks.class_data import in_corpora

WORTH = "most labels of each class that a record is worth"


def test_a_small_project_gains_from_related_ones():
    gains = []
    for seed in range(4):
        case = in_corpora(900, seed)
        alone = fit(case.labels.select(case.labels.item_index < 60), "hierarchical", sample=False)
        joint = fit(case.labels, "multilevel", **case.options)
        right = [one.posterior[:60].argmax(axis=1) == case.truth[:60] for one in (joint, alone)]
        gains.append(right[0].mean() - right[1].mean())
    assert np.mean(gains) > 0.02


def test_each_corpus_s_prevalence_and_difficulty_are_recovered():
    case = in_corpora(6000)
    details = fit(case.labels, "multilevel", **case.options).details
    easy, middling, hard, _ = details["corpora"]
    shares = [row["share of 1"]["mean"] for row in (easy, middling, hard)]
    assert shares == pytest.approx(case.planted["share"][:3], abs=0.04)
    assert easy["pool accuracy"] > middling["pool accuracy"] > hard["pool accuracy"]
    assert details[WORTH] > 100


def test_records_are_ignored_where_they_do_not_carry_over():
    case = in_corpora(3000, same_workers=False)
    assert fit(case.labels, "multilevel", **case.options).details[WORTH] < 5


def test_labels_without_corpora_are_refused():
    labels = in_corpora(300).labels
    for columns in ({}, {"corpus": range(300)}):
        with pytest.raises(InputError, match="'hierarchical'"):
            fit(labels, "multilevel", item_data=columns)


def test_a_record_carries_skill_to_other_classes_and_is_soon_outweighed():
    records = {
        "good": [WorkerRecord(np.array([[0.9, 0.1], [0.1, 0.9]]), 10**6)],
        "always no": [WorkerRecord(np.array([[1.0, 0], [1, 0]]), 100)],
        "idle": [WorkerRecord(np.eye(2), 0)],
    }
    priors = worker_priors(records, 4)
    assert list(priors) == ["good", "always no"]
    assert priors["good"].sum() == pytest.approx(40, abs=0.01)
    assert np.trace(priors["good"]) / 40 == pytest.approx(0.8 + 0.2 / 4, abs=0.001)
    assert np.ptp(priors["always no"]) == 0
