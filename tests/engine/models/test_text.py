import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annoplatform.engine import Labels, fit
from annoplatform.errors import InputError
from benchmarks import scale_data as sets


def consensus(answers, **options):
    labels = Labels.from_arrays([0] * len(answers), range(len(answers)), answers)
    return fit(labels, "text", **options).label[0]


@pytest.mark.parametrize(("n_items", "words"), [(2000, 1), (300, 8)])
def test_recovers_accuracy_the_habit_of_keeping_and_spammers(n_items, words):
    crowd = sets.simulate_texts(n_items, spammers=3, words=words)
    result = fit(crowd.labels, "text", item_data=crowd.item_data)
    keeping = result.worker_details["keeps_wrong_prefill"]
    assert np.abs(keeping - crowd.planted["keeping"]).mean() < 0.05
    _, low, high = result.workers.accuracy
    assert np.mean((low < crowd.planted["accuracy"]) & (crowd.planted["accuracy"] < high)) > 0.8
    assert (result.workers.p_spammer > 0.5).tolist() == [True] * 3 + [False] * 27
    blind = fit(crowd.labels, "text")
    errors = [sets.word_error_rate(one.label, crowd.truth) for one in (result, blind)]
    assert errors[0] < 0.7 * errors[1]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["Paris", "paris.", "Paris", "Lyon", "Lyon"], "Paris"),
        (["", "", "1908"], ""),
        (["3.5", "35", "3.5"], "3.5"),
        (["5", "-5", "-5"], "-5"),
        (["naïve 北京 😀", "naïve 北京 😀", "naive"], "naïve 北京 😀"),
        (["New York", "New Jersey", "New York", "Old York"], "New York"),
        (
            ["a cat sat on my mat", "the bat sat on my mat", "the cat sat my mat now"],
            "the cat sat on my mat",
        ),
        (
            ["Dear Ann,\nall is well", "Dear Ann,\nall is swell", "", "Dear Anne,\nall is well"],
            "Dear Ann,\nall is well",
        ),
        (["他在北京工作。", "我在南京工作。", "我在北京工人。"], "我在北京工作。"),
    ],
)
def test_consensus_keeps_the_workers_spelling(answers, expected):
    assert consensus(answers) == expected


def test_case_counts_when_asked():
    answers = ["us", "Us", "US", "we", "we"]
    assert consensus(answers).lower() == "us"
    assert consensus(answers, exact=True) == "we"
    assert consensus(answers, item_data={"prefill": ["us"]}) == "we"


@given(st.lists(st.text("ab .\n北", max_size=20), min_size=1, max_size=4))
def test_any_texts_give_a_result_and_unanimity_is_kept(answers):
    assert isinstance(consensus(answers, item_data={"prefill": answers[-1:]}), str)
    assert consensus(answers[:1] * 3).split() == answers[0].split()


def test_short_answers_and_transcriptions_share_a_fit():
    answers = ["1908", "1908", "wish you were here", "wish you where here"]
    result = fit(Labels.from_arrays([0, 0, 1, 1], [0, 1, 0, 1], answers), "text")
    assert result.item_details["compared"].tolist() == ["whole", "word by word"]
    assert result.confidence[0] > 0.9 > 0.5 > result.confidence[1]


def test_leaving_every_field_blank_is_spam_even_where_most_are_blank():
    truth = [f"place {item}" if item % 3 == 0 else "" for item in range(60)]
    labels = Labels.from_arrays(list(range(60)) * 4, np.arange(4).repeat(60), truth * 3 + [""] * 60)
    assert (fit(labels, "text").workers.p_spammer > 0.9).tolist() == [False, False, False, True]


def test_makes_fewer_word_errors_than_rover_on_speech(data):
    speech = sets.read_case(data / "speech")
    assert sets.word_error_rate(fit(speech.labels, "text").label, speech.truth) < 0.0729


def test_gets_every_stem_that_the_most_frequent_answer_gets(data):
    stems, frame = sets.read_case(data / "stems"), sets.read_labels(data / "stems")
    items = stems.labels.items
    result = pd.Series(fit(stems.labels, "text", item_data={"prefill": items}).label, items)
    truth = pd.Series(stems.truth, items).dropna()
    modes = (
        frame[frame["item"].isin(truth.index)]
        .groupby("item")["label"]
        .agg(lambda own: set(own.mode()))
    )
    won = [item for item, true in truth.items() if modes[item] == {true}]
    assert len(won) == 103
    assert result[won].tolist() == truth[won].tolist()


def test_refuses_measurements_and_names_scalar():
    values = np.random.default_rng(0).random(150)
    with pytest.raises(InputError, match="'scalar'"):
        fit(Labels.from_arrays(np.arange(150) // 5, np.arange(150) % 5, values), "text")
