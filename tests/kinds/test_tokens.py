import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annoplatform.errors import InputError
from annoplatform.kinds import KINDS, UnitEstimate
from annoplatform.kinds.tokeniser import tokenise


def tokens_kind(**config):
    return KINDS["tokens"](KINDS["tokens"].clean_config(config))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("O'Brien's 3.5 km, (so) far.", "O'Brien 's 3.5 km , ( so ) far ."),
        ("我在北京 ok", "我 在 北 京 ok"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("\u200fשלום, עולם", "שלום , עולם"),
        ("👩‍👩‍👧cafe\u0301", "👩‍👩‍👧 cafe\u0301"),
        ("น้ำดี", "น้ำ ดี"),
        ('["U.S.", "n\'t"]', "U.S. n't"),
    ],
)
def test_text_in_any_script_is_cut_into_tokens(text, words):
    assert [token.text for token in tokenise(text).tokens] == words.split()


def test_tokenised_text_is_cut_only_at_spaces():
    view = tokens_kind(tokenised=True).present({"text": "U.S. 北京\nn't"})
    assert (view["tokens"], view["breaks"]) == (["U.S.", "北京", "n't"], [2])


@given(st.text())
def test_offsets_slice_out_their_tokens(cell):
    text, tokens = tokenise(cell)
    assert [text[token.start : token.end] for token in tokens] == [t.text for t in tokens]


@pytest.mark.parametrize(
    ("text", "ticked", "span"),
    [
        ("😀 Paris", [1], (2, 7)),
        ("a\r\nNew\r\nYork", [1, 2], (3, 12)),
        ("我在北京", [2, 3], (2, 4)),
    ],
)
def test_spans_are_in_code_points(text, ticked, span):
    kind, row = tokens_kind(), {"text": text}
    labels = kind.labels(kind.clean_answer(ticked, row), row)
    [found] = json.loads(kind.consensus(row, [UnitEstimate(label, 1) for label in labels]))
    assert (found["start"], found["end"], found["text"]) == (*span, text[slice(*span)])


def test_a_token_that_two_passes_claim_goes_to_the_surer():
    kind = tokens_kind(types=["person", "place"])
    person = [UnitEstimate("yes", 0.9), UnitEstimate("yes", 0.6)]
    place = [UnitEstimate("no", 0.99), UnitEstimate("yes", 0.8)]
    spans = kind.spans({"text": "Ann Arbor"}, person + place)
    assert [(span["text"], span["type"]) for span in spans] == [
        ("Ann", "person"),
        ("Arbor", "place"),
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "person: Ann Lee|place: Rome",
        "B-person I-person O B-place",
        '{"person": [1, 0], "place": [3]}',
        '[{"start": 0, "end": 7, "type": "person"}, {"start": 13, "end": 17, "type": "place"}]',
    ],
)
def test_gold_is_read_in_several_forms(cell):
    gold = tokens_kind(types=["person", "place"]).parse_cell(cell, {"text": "Ann Lee left Rome"})
    assert gold == {"person": [0, 1], "place": [3]}


@pytest.mark.parametrize("cell", ["Bob", "[9]", "[true]", '[{"start": 50, "end": 60}]'])
def test_gold_that_is_not_in_the_text_is_refused(cell):
    with pytest.raises(InputError):
        tokens_kind().parse_cell(cell, {"text": "Ann left"})
