import csv

import numpy as np
import pytest

from annoplatform.engine import Labels, fit, simulate
from annoplatform.engine.policies import Verdict, information_share, judge_workers
from annoplatform.engine.policies.checks import check_labels
from annoplatform.engine.policies.feedback import describe_evidence, error_feedback
from annoplatform.engine.policies.judging import needs_requester
from annoplatform.engine.policies.steps import next_footing
from tests.engine.policies.crowds import crowd_with_spammers, honest_crowd, labels_until_stopped


def panel(*columns, gold=None):
    """A fit of workers who each labelled every item; one column of labels for each."""
    given = np.array(columns, int)
    workers, items = np.indices(given.shape)
    labels = Labels.from_arrays(items.ravel(), workers.ravel(), given.ravel(), classes=["0", "1"])
    return fit(labels, gold=gold, sample=False)


def noisy(truth, accuracy, seed):
    return truth ^ (np.random.default_rng(seed).random(len(truth)) > accuracy)


TRUTH = np.arange(200) % 2
CAREFUL = [noisy(TRUTH, 0.92, seed) for seed in range(5)]


@pytest.mark.parametrize(("classes", "seeds"), [(2, 25), (5, 4)])
def test_spammers_are_stopped_early_and_able_workers_are_not(classes, seeds):
    stops = np.array(
        [labels_until_stopped(crowd_with_spammers(s, classes), seed=s) for s in range(seeds)]
    )
    for spammers in (stops[:, :2], stops[:, 2:4]):
        assert np.median(spammers) <= 40
        assert np.mean(spammers <= 60) >= 0.95
    assert np.isfinite(stops[:, 4:]).mean() < 0.01


def test_honest_workers_on_a_hard_task_are_not_stopped_but_a_constant_answer_is():
    stops = [labels_until_stopped(honest_crowd(3), seed=s, per_item=3) for s in range(20)]
    assert np.isfinite(stops).mean() <= 0.02
    crowd = np.vstack([honest_crowd(4), [np.nan, np.nan]])
    assert np.isfinite(labels_until_stopped(crowd, seed=0)).tolist() == [False] * 4 + [True]


def test_a_hard_task_excuses_a_guesser_for_a_while_but_never_vouches_for_them():
    truth = np.arange(1500) % 2
    columns = np.array([noisy(truth, right, n) for n, right in enumerate([0.5] + [0.68] * 5)])
    early, late = (judge_workers(panel(*columns[:, :n])) for n in (60, 1500))
    assert early.verdict[0] == Verdict.UNSURE
    assert early.p_chance[0] >= 0.25
    assert late.verdict.tolist() == [Verdict.STOP] + [Verdict.GOOD] * 5


@pytest.mark.parametrize(
    ("footing", "verdict", "p_chance", "heard", "expected"),
    [
        ("active", "stop", 1, True, "warned"),
        ("warned", "stop", 1, False, "warned"),
        ("warned", "stop", 1, True, "stopped"),
        ("warned", "unsure", 0.4, True, "warned"),
        ("warned", "unsure", 0.25, True, "active"),
        ("stopped", "warn", 0.7, True, "stopped"),
        ("stopped", "unsure", 0.5, True, "active"),
    ],
)
def test_a_worker_moves_one_step_at_a_time(footing, verdict, p_chance, heard, expected):
    assert next_footing(footing, verdict, p_chance, heard=heard) == expected


def test_always_saying_no_on_a_rare_class_is_caught_by_gold():
    stops = np.array(
        [
            labels_until_stopped(crowd_with_spammers(s), seed=s, prevalence=[0.98, 0.02], gold=0.1)
            for s in range(8)
        ]
    )
    assert np.median(stops[:, 2:4]) <= 60
    assert np.isfinite(stops[:, 2:4]).all()
    assert np.isfinite(stops[:, 4:]).mean() < 0.01


def test_the_busy_spammers_of_rte_are_stopped_early_and_its_busy_good_workers_never(data):
    with (data / "rte" / "labels.csv").open() as file:
        rows = np.array(list(csv.reader(file))[1:])
    stopped_at = {}
    for seen in [*range(100, 1000, 100), *range(1000, 8001, 500)]:
        labels = Labels.from_arrays(*rows[:seen].T)
        for worker in np.flatnonzero(judge_workers(fit(labels)).verdict == Verdict.STOP):
            stopped_at.setdefault(labels.workers[worker], labels.per_worker[worker])
    assert all(stopped_at[name] <= 60 for name in ("w007", "w008", "w009"))
    assert not {"w001", "w003"} & set(stopped_at)


def test_a_label_is_not_its_own_witness():
    labels = Labels.from_arrays([1, 1, 1, 2, 2], list("aaabb"), list("yyynn"), repeats="all")
    assert len(check_labels(fit(labels)).worker) == 0
    checks = check_labels(panel([1, 0] * 10, [1, 0] * 9 + [0, 0]))
    disputed = checks.source % 20 == 18
    assert (checks.likeliest != checks.given).tolist() == disputed.tolist()


def test_saying_no_to_a_batch_without_positives_is_not_spam():
    rare = simulate(2000, 10, 3, prevalence=0.05, accuracy=0.95, seed=1)
    negatives, labels = np.flatnonzero(rare.truth == 0), rare.labels
    columns = (
        np.r_[labels.item_index, negatives],
        np.r_[labels.worker_index, np.full(len(negatives), 10)],
        np.r_[labels.label_index, np.zeros(len(negatives), int)],
    )
    assert judge_workers(fit(Labels.from_arrays(*columns))).verdict[10] != Verdict.STOP


def test_overlooking_one_long_name_is_not_spam_but_overlooking_many_is():
    passages = np.arange(400) // 20
    for names, verdict in ((1, Verdict.UNSURE), (8, Verdict.STOP)):
        tokens = (np.arange(400) % 20 < 6) & (passages < names)
        result = panel(*[tokens] * 4, tokens * 0)
        assert judge_workers(result, wholes=passages).verdict[4] == verdict


def test_one_stray_label_among_constant_ones_penalises_nobody():
    result = panel(*[[0] * 50] * 4, [0] * 49 + [1])
    assert set(judge_workers(result).verdict) == {Verdict.UNSURE}


def test_items_that_test_nobody_are_left_out():
    result = panel(*CAREFUL, gold={0: "0", 1: "1"})
    judgement = judge_workers(result, untested=[1, 2])
    assert set(judgement.checked) == {198}
    assert set(judgement.gold_checked) == {1}


def test_hard_items_given_by_routing_cost_neither_score_nor_bonus():
    struggling = np.r_[CAREFUL[0][:60], noisy(TRUTH, 0.5, 9)[60:]]
    result = panel(struggling, *CAREFUL[1:])
    routed = (result.labels.worker_index == 0) & (result.labels.item_index >= 60)
    fair, unfair = judge_workers(result, routed=routed), judge_workers(result)
    assert fair.skill[0] > 0.7 > 0.5 > unfair.skill[0]
    assert information_share(result, fair)[0] > 2 * information_share(result, unfair)[0]


def test_the_bonus_grows_with_skill_and_gives_nothing_for_guessing_or_inverting():
    others = [noisy(TRUTH, 0.78, 7), noisy(TRUTH, 0.5, 8), TRUTH * 0, 1 - TRUTH]
    result = panel(*CAREFUL, TRUTH, *others)
    flawless, middling, *cheats = information_share(result, judge_workers(result))[5:]
    assert 1 >= flawless > 0.8 > middling > 0.1
    assert cheats == [0, 0, 0]


@pytest.mark.parametrize(("spammers", "gold", "asked"), [(2, 0, 0), (4, 0, 4), (4, 60, 0)])
def test_many_stops_on_agreement_alone_wait_for_the_requester(spammers, gold, asked):
    guesses = [noisy(TRUTH, 0.5, 20 + seed) for seed in range(spammers)]
    judgement = judge_workers(panel(*CAREFUL, *guesses, gold=dict(enumerate(TRUTH[:gold]))))
    nobody = np.zeros(5 + spammers, bool)
    assert (judgement.verdict == Verdict.STOP).sum() == spammers
    assert needs_requester(judgement, already_stopped=nobody, exempt=nobody).sum() == asked


def test_feedback_names_a_habit_and_the_evidence_names_constant_and_fast_answers():
    result = panel(*CAREFUL, TRUTH * (np.arange(200) % 4 == 1), TRUTH * 0)
    judgement = judge_workers(result)
    feedback = error_feedback(result, judgement)
    assert set(feedback) == {5, 6}
    assert feedback[5] == ["You often miss true items: you answer “0” where “1” is right."]
    boxes = error_feedback(result, judgement, ticked=True)
    assert boxes[5] == ["You often miss things that should be ticked."]
    words = describe_evidence(judgement.evidence(6) | {"seconds": 0.4, "usual_seconds": 6})
    assert "Over 99%" in words
    assert "same answer 100%" in words
    assert "Very fast" in words


def test_word_against_word_stops_nobody_until_a_witness_or_gold_takes_a_side():
    random = np.random.default_rng(0)
    truth, guesses = random.integers(5, size=(2, 120))

    def stops(*columns, gold=None):
        """Three able workers on items of their own show that the task is easy."""
        workers, items = np.indices((len(columns) + 3, 120))
        items[-3:] += 120
        given = np.ravel([*columns, truth, truth, truth])
        labels = Labels.from_arrays(items.ravel(), workers.ravel(), given)
        judgement = judge_workers(fit(labels, gold=gold, sample=False))
        due, nobody = judgement.verdict == Verdict.STOP, np.zeros(len(workers), bool)
        asked = needs_requester(judgement, already_stopped=nobody, exempt=nobody)
        return np.select([asked, due], ["asked", "stopped"], "").tolist()[:-3]

    alone = [stops(truth, random.integers(5, size=120)) for _ in range(5)]
    assert ["asked", "asked"] in alone
    assert "stopped" not in np.ravel(alone)
    assert stops(truth, guesses, truth) == ["", "stopped", ""]
    assert stops(truth, guesses, gold=dict(enumerate(truth[:20]))) == ["", "stopped"]
