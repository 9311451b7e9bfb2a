"""How each kind reads an answer, and when it counts as right."""

import pytest

from annoplatform.errors import InputError
from annoplatform.kinds import KINDS, UnitEstimate

ROW = {"text": "walked", "media": "a.png"}


def make(name, **config):
    return KINDS[name](KINDS[name].clean_config(config))


def labels(kind, value):
    return kind.labels(kind.clean_answer(value, ROW), ROW)


def test_classes_that_look_like_numbers_stay_text():
    kind = make("choice", choices=["007", "7", "NA"])
    assert [kind.parse_cell(cell, ROW) for cell in ("007", " 7", "na")] == ["007", "7", "NA"]


def test_a_checklist_supplies_the_boxes_left_empty():
    kind = make("checklist", choices=["a", "b", "c"])
    assert labels(kind, ["c", "a"]) == ["yes", "no", "yes"]
    assert kind.parse_cell("a|c", ROW) == ["a", "c"]


def test_deleting_a_word_is_a_label_and_text_is_kept_as_typed():
    kind = make("correction")
    assert labels(kind, " ") == ["[nothing]"]
    assert kind.clean_answer(" naïve 北京 😀", ROW) == " naïve 北京 😀"


@pytest.mark.parametrize(
    "value", [{"a": 3}, {"a": 3, "b": None}, {"a": 3, "b": 6}, {"a": 3, "b": 2.5}]
)
def test_a_rating_needs_a_point_of_the_scale_for_every_facet(value):
    with pytest.raises(InputError, match="“b”"):
        make("rating", facets=["a", "b"]).clean_answer(value, ROW)


def test_gold_may_cover_only_some_facets():
    kind = make("rating", facets=["a", "b"])
    assert kind.labels(kind.parse_cell('{"b": 4.0}', ROW), ROW) == [None, "4"]


def test_points_of_a_fractional_scale_have_one_name():
    kind = make("rating", minimum=0, maximum=0.4, step=0.1)
    assert kind.classes == ("0", "0.1", "0.2", "0.3", "0.4")
    assert labels(kind, 0.1 + 0.2) == ["0.3"]


def test_a_sliders_consensus_stays_on_the_scale():
    assert make("rating", style="slider").consensus(ROW, [UnitEstimate("-2.5", 0.5)]) == "0"


@pytest.mark.parametrize(
    ("kind", "gold", "right", "wrong"),
    [
        (make("rating"), "3", "4", "5"),
        (make("rating", style="slider", tolerance=5), "50", "45", "44"),
        (make("transcription"), "Feed the hens, please.", "feed the hen please", "feed them"),
        (
            make("transcription"),
            "Posted on 4 May 1931",
            "posted on 4 may 1931",
            "Posted on 4 May 1937",
        ),
        (make("correction"), "tea pot", "tea  pot", "Tea pot"),
    ],
)
def test_numbers_and_texts_need_only_come_close_to_gold(kind, gold, right, wrong):
    assert kind.agrees(right, gold)
    assert not kind.agrees(wrong, gold)


def test_media_are_recognised_by_their_ending_or_declared():
    row = {
        "a": "https://example.org/x.JPG?s=1",
        "b": "x/y.wav",
        "c": "see a.png",
        "d": "https://e.org/9",
    }
    media = make("choice", choices=["x", "y"], image_columns=["d"]).media_columns(row)
    assert media == {"a": "image", "b": "audio", "d": "image"}


def test_a_template_that_names_a_missing_column_is_refused():
    kind = make("html", template="${sentence} <script>`${i}`</script>")
    kind.check_columns(["sentence"])
    with pytest.raises(InputError, match=r"“sentence”.*text"):
        kind.check_columns(["text"])


def test_a_form_keeps_long_cells_shared_names_and_unscored_fields():
    kind = make("html", template="x", scored_fields=["pick", "absent"], choices=["a", "b"])
    value = kind.clean_answer({"pick": ["a"], "box": ["1", "3"], "long": "x" * 200_000}, ROW)
    assert value == {"pick": "a", "box": "1|3", "long": "x" * 200_000}
    assert kind.labels(value, ROW) == ["a", None]
