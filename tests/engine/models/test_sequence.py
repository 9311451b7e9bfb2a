from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annoplatform.engine import Labels, fit
from annoplatform.engine.models._chain import Chains
from annoplatform.errors import InputError
from benchmarks.scale_data import read_case, simulate_tokens, span_f1

TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def stray_tags(tags, sequence):
    return [
        at
        for at, tag in enumerate(tags)
        if tag[0] == "I"
        and (at == 0 or sequence[at] != sequence[at - 1] or tags[at - 1][1:] != tag[1:])
    ]


def test_forward_backward_equals_summing_over_every_path():
    rng = np.random.default_rng(0)
    evidence, transition = rng.random((6, 3)), rng.dirichlet(np.ones(3), 3)
    opens = np.array([True, False, True, False, False, True])
    posterior, moves = Chains.pack(np.arange(6), opens).smooth(evidence, transition)
    expected, expected_moves = np.zeros((6, 3)), np.zeros((3, 3))
    for path in map(np.array, product(range(3), repeat=6)):
        links = path[:-1][~opens[1:]], path[1:][~opens[1:]]
        weight = evidence[range(6), path].prod() * transition[links].prod()
        expected[range(6), path] += weight
        np.add.at(expected_moves, links, weight)
    assert posterior == pytest.approx(expected / expected[0].sum())
    assert moves == pytest.approx(expected_moves / expected[0].sum())


def test_rare_positives_get_true_probabilities_and_worker_rates():
    crowd = simulate_tokens(40_000, spammers=2)
    result = fit(crowd.labels, "sequence", item_data=crowd.item_data)
    for name in ("sensitivity", "specificity"):
        _, low, high = getattr(result.workers, name)
        assert np.mean(((low < crowd.planted[name]) & (crowd.planted[name] < high))[2:]) > 0.8
    assert (result.workers.p_spammer > 0.5).tolist() == [True] * 2 + [False] * 28
    chance = result.posterior[:, 1]
    for low, high, slack in ((0, 0.05, 0.001), (0.05, 0.95, 0.07), (0.95, 1, 0.01)):
        own = (low <= chance) & (chance <= high)
        assert chance[own].mean() == pytest.approx(crowd.truth[own].mean(), abs=slack)


def test_one_very_long_sequence_is_scored():
    crowd = simulate_tokens(2500, length=2500)
    result = fit(crowd.labels, "sequence", item_data=crowd.item_data)
    assert np.mean(result.label.astype(int) == crowd.truth) > 0.995


def test_finds_named_entities_as_valid_spans(data):
    ner = read_case(data / "ner")
    result = fit(ner.labels, "sequence", item_data=ner.item_data)
    assert span_f1(result.label, ner) >= 0.78
    assert stray_tags(result.label, ner.item_data["sequence"]) == []
    assert result.confidence.mean() == pytest.approx(np.mean(result.label == ner.truth), abs=0.03)


@given(st.lists(st.sampled_from(TAGS), min_size=24, max_size=24), st.permutations(range(8)))
def test_spans_are_valid_whatever_workers_give_and_however_items_are_named(tags, names):
    labels = Labels.from_arrays(np.repeat(names, 3), [0, 1, 2] * 8, tags, classes=TAGS)
    place = np.argsort(names)
    columns = {"sequence": place // 5, "position": (5 * place).astype(str)}
    result = fit(labels, "sequence", item_data=columns, max_iter=5)
    assert stray_tags(result.label[names], np.arange(8) // 5) == []


def test_gold_inside_a_span_gives_the_span_a_beginning():
    labels = Labels.from_arrays(range(3), [0] * 3, ["O"] * 3, classes=TAGS)
    columns = {"sequence": [0] * 3, "position": range(3)}
    result = fit(labels, "sequence", gold={1: "I-PER"}, item_data=columns)
    assert result.label[:2].tolist() == ["B-PER", "I-PER"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"position": [0, 1]}, "column 'sequence'.*'dawid-skene'"),
        ({"sequence": [0, 0], "position": ["0", "next"]}, "'next' is not a number"),
        ({"sequence": [0, 0], "position": [3, 3]}, "'a' and 'b' have the same"),
    ],
)
def test_refuses_items_without_an_order(columns, message):
    with pytest.raises(InputError, match=message):
        fit(Labels.from_arrays(["a", "b"], [0, 0], ["O", "O"]), "sequence", item_data=columns)
