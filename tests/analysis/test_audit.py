import json

import numpy as np
import pytest

from annoplatform.analysis.audit import audit
from annoplatform.analysis.audit.words import words_of
from annoplatform.errors import InputError

VOCABULARY = ["the", "a", "is", "woman", "man", *(f"word{n}" for n in range(300))]
LABELS = ["entailment", "neutral", "contradiction"]


def sentence(rng, length):
    frequencies = 1 / np.arange(2, len(VOCABULARY) + 2)
    return " ".join(rng.choice(VOCABULARY, length, p=frequencies / frequencies.sum()))


def clean(seed=0, size=600, shares=None):
    """Texts of very different lengths whose words owe nothing to label or author."""
    rng = np.random.default_rng(seed)
    texts = [sentence(rng, rng.integers(4, 30)) for _ in range(size)]
    authors = [f"w{n}" for n in rng.integers(0, 20, size)]
    return texts, rng.choice(LABELS, size, p=shares).tolist(), authors


@pytest.mark.parametrize("shares", [None, [0.85, 0.1, 0.05]])
@pytest.mark.parametrize("seed", range(3))
def test_clean_data_has_no_findings(seed, shares):
    texts, labels, authors = clean(seed, shares=shares)
    found = audit(texts, labels, authors=authors)
    assert found.findings == []
    assert found.partial_input.accuracy.mean < found.majority_accuracy + 0.04


def test_a_planted_negation_is_found_by_the_classifier_and_by_name():
    texts, labels, _ = clean()
    texts = [
        f"Nobody {text}" if label == "contradiction" and row % 4 else text
        for row, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    found = audit(texts, labels)
    assert found.partial_input.leaks
    assert found.partial_input.accuracy.mean > found.majority_accuracy + 0.15
    (word,) = found.give_away_words["contradiction"]
    assert (word.word, word.label_share) == ("nobody", 1)
    assert word.pmi == pytest.approx(np.log2(600 / labels.count("contradiction")))
    assert found.give_away_words["neutral"] == []


def test_longer_texts_are_blamed_on_length_and_not_on_their_words():
    texts, labels, _ = clean()
    rng = np.random.default_rng(1)
    texts = [
        f"{text} {sentence(rng, 15)}" if label == "neutral" else text
        for text, label in zip(texts, labels, strict=True)
    ]
    found = audit(texts, labels)
    assert found.lengths_differ
    lengths = found.length_by_label
    assert lengths["neutral"].mean - lengths["entailment"].mean == pytest.approx(15, abs=2)
    assert not any(found.give_away_words.values())
    assert found.identity_associations == {}


def test_an_author_who_pastes_one_response_is_named():
    texts, labels, authors = clean()
    own = [row for row, author in enumerate(authors) if author == "w7"]
    for row, text in zip(own, ["People are outside.", "people are  OUTSIDE"] * 2, strict=False):
        texts[row] = text
    found = audit(texts, labels, authors=authors)
    (repeater,) = found.repeats_by_author
    assert (repeater.author, repeater.repeats, repeater.times) == ("w7", 3, 4)
    assert (repeater.commonest, found.duplicate_texts) == ("People are outside.", 3)


def test_a_planted_stereotype_is_found_above_the_minimum_count():
    texts, labels, _ = clean()
    rows = [row for row, text in enumerate(texts) if "woman" in text.split()][:40]
    for row in rows:
        texts[row] += " cooking"
    tied = audit(texts, labels).identity_associations
    assert {term: [(one.word, one.count) for one in tied[term]] for term in tied} == {
        "woman": [("cooking", 40)]
    }
    assert audit(texts, labels, min_count=41).identity_associations == {}


def test_ones_own_terms_are_sought_in_the_prompts():
    texts, labels, _ = clean()
    prompts = [f"{'A night nurse' if row < 30 else 'A nurse'} {row // 3}" for row in range(600)]
    texts = [text + " tired" * (row < 20) for row, text in enumerate(texts)]
    found = audit(texts, labels, prompts=prompts, identity_terms=["Night nurse", "woman"])
    assert list(found.identity_associations) == ["Night nurse"]
    assert found.identity_associations["Night nurse"][0].pmi == pytest.approx(np.log2(20))


def test_words_are_found_in_any_script():
    assert words_of("The woman’s dog DOESN'T; naïve हिन्दी 北京") == [
        *["the", "woman", "dog", "doesn't", "naïve", "हिन्दी", "北", "京"]
    ]


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["a b"], "x"),
        (["a b"] * 20, "x" * 20),
        (["!"] * 20, "xy" * 10),
        (["a"] * 12, "x" * 11 + "y"),
    ],
)
def test_degenerate_data_gives_a_result(texts, labels):
    found = audit(texts, list(labels))
    assert json.loads(json.dumps(found.as_dict(), allow_nan=False))["findings"] == []


def test_a_column_of_free_text_is_refused_as_the_label():
    texts = clean()[0]
    with pytest.raises(InputError, match="right column"):
        audit(texts, texts)
