"""How each kind's data follows a change of its list."""

import pytest

from annoplatform.errors import InputError
from annoplatform.kinds import KINDS, UnitEstimate
from annoplatform.kinds.class_map import ClassMap

ABC = ["a", "b", "c"]


@pytest.mark.parametrize(
    ("edits", "after", "words"),
    [
        ({"rename": {"a": "b", "b": "a"}}, "bac", "rename “a” to “b”; rename “b” to “a”"),
        ({"rename": {"a": "c"}}, "bc", "merge “a” into “c”"),
        ({"rename": {"a": "x", "c": "x"}}, "xb", "merge “a” and “c” into “x”"),
        ({"rename": {"a": "x"}, "add": ["a"]}, "xbca", "rename “a” to “x”; add “a”"),
        ({"remove": ["b"], "order": ["c", "a"]}, "ca", "remove “b”; change the order"),
    ],
)
def test_edits_are_made_all_at_once(edits, after, words):
    change = ClassMap.of(ABC, **edits)
    assert ("".join(change.after), "; ".join(change.in_words())) == (after, words)


@pytest.mark.parametrize(
    ("edits", "field"),
    [
        ({"rename": {"z": "a"}}, "rename"),
        ({"rename": {"a": "x"}, "remove": ["a"]}, "remove"),
        ({"add": ["b"]}, "add"),
        ({"order": ["a", "b", "b"]}, "order"),
    ],
)
def test_edits_that_do_not_fit_the_list_are_refused(edits, field):
    with pytest.raises(InputError) as refusal:
        ClassMap.of(ABC, **edits)
    assert refusal.value.field == field


def test_merged_classes_pool_their_probabilities():
    task, change = KINDS["choice"]({"choices": ABC}), ClassMap.of(ABC, rename={"a": "c"})
    moved = task.moved_estimates([UnitEstimate("a", 0.5, [0.5, 0.2, 0.3])], change)
    assert moved == [UnitEstimate("c", 0.8, [0.2, 0.8])]


def test_merged_boxes_say_no_only_if_all_were_asked():
    task, change = KINDS["tokens"]({"types": ABC}), ClassMap.of(ABC, rename={"a": "b"}, add=["d"])
    labels = ["yes", "no", "no", None, None, "no", "no", "yes", "no"]
    assert task.moved_labels(labels, change) == ["yes", None, "no", "no", "yes", "no", *[None] * 3]
    assert task.moved_value({"a": [2], "b": [0], "c": []}, change) == {"b": [0, 2], "c": []}


@pytest.mark.parametrize(
    ("choices", "rename", "positive"),
    [
        (["yes", "noo"], {"noo": "no"}, "yes"),
        (["yes", "no"], {"yes": "bad", "no": "good"}, "bad"),
        (["ham", "spam"], {"spam": "bad"}, "bad"),
        (["si", "zero"], {"si": "yes"}, "yes"),
    ],
)
def test_the_positive_class_stays_the_same_class(choices, rename, positive):
    kind = KINDS["choice"]
    config = kind({"choices": choices}).moved_config(ClassMap.of(choices, rename=rename))
    assert kind(kind.clean_config(config)).positive == positive


def test_what_an_unchanged_template_sends_is_stored_under_the_new_names():
    kind = KINDS["html"]
    task = kind({"template": "<input name=q>", "scored_fields": ["q"], "choices": ABC})
    for rename in ({"a": "b", "b": "a"}, {"b": "x"}):
        task = kind(kind.clean_config(task.moved_config(ClassMap.of(task.listed, rename=rename))))
    sent = [task.sent_answer({"q": name, "why": name}, {}) for name in ABC]
    assert sent == [{"q": "x", "why": "a"}, {"q": "a", "why": "b"}, {"q": "c", "why": "c"}]
