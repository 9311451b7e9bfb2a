"""My answers: correcting an answer, and what a correction may and may not change."""

import csv
import io
from decimal import Decimal

import pytest

from tasks.models import Item
from tasks.operation import personal_data
from tasks.pay import approving, bonuses, rejecting
from tasks.quality import decisions
from tasks.review import rulings
from tasks.revising import corrections
from tasks.setup import lifecycle, projects, verification
from tasks.work import claiming, submitting
from tests.support.invariants import check_invariants
from tests.support.making import (
    Api,
    do_hit,
    entries,
    lapse,
    make_project,
    make_worker,
    score,
    signed_in,
)

pytestmark = pytest.mark.django_db


def api_of(worker):
    return Api(worker.user, f"projects/{worker.project_id}/")


def put(worker, item, value, **more):
    return api_of(worker).send("PUT", f"my-answers/{item.handle}/", {"value": value, **more})


def exported(project, name):
    reply = signed_in(project.owner).get(f"/projects/{project.pk}/export/{name}")
    rows = csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig")))
    return {row["item"]: row["label"] for row in rows}


@pytest.fixture
def worker():
    """Has said yes to three items, which want no other answer."""
    project = make_project(items=3, labels_per_item=1, revisable=True)
    do_hit(worker := make_worker(project))
    return worker


@pytest.fixture
def item(worker):
    return worker.project.items.get(name="i0")


@pytest.fixture
def checked(monkeypatch):
    """A worker who said yes to one plain item and one gold check, with that HIT."""
    monkeypatch.setattr("tasks.admission.gold.gold_count", lambda *_: 1)
    rows = [{"id": "plain", "text": "alike"}, {"id": "known", "text": "alike", "gold": "no"}]
    worker = make_worker(make_project(items=rows, items_per_hit=2, revisable=True))
    claim = claiming.claim(worker)
    submitting.submit(worker.user, claim.assignment.pk, entries(claim))
    assert worker.answers.filter(purpose="gold").count() == 1
    return worker, claim


def test_the_latest_answer_counts_and_the_item_page_shows_them_all(worker, item):
    project = worker.project
    score()
    earned = list(project.ledger.values_list("pk", "micros"))
    for value in ("no", "no", "yes", "no"):  # the second is a double click
        reply = put(worker, item, value).json()
    score()

    assert [version["value"] for version in reply["history"]] == ["yes", "no", "yes", "no"]
    assert (reply["id"], reply["value"], reply["corrections"]) == (item.handle, "no", 3)
    expected = {"i0": "no", "i1": "yes", "i2": "yes"}
    assert exported(project, "labels.csv") == exported(project, "items.csv") == expected
    assert list(project.ledger.values_list("pk", "micros")) == earned
    owner = signed_in(project.owner)
    assert "4 versions" in owner.get(f"/projects/{project.pk}/items/{item.pk}/").text
    requester = Api(project.owner, f"projects/{project.pk}/")
    assert [row["name"] for row in requester.rows("items/?status=corrected")] == ["i0"]
    assert [row["number"] for row in requester.rows(f"revisions/?item={item.pk}")] == [0, 1, 2, 3]
    check_invariants(project)


def test_a_bad_value_a_stale_window_and_one_correction_too_many_change_nothing(
    worker, item, monkeypatch
):
    assert put(worker, item, "maybe").json()["error"]["field"] == "value"
    assert put(worker, item, "no", corrections=0).status_code == 200
    assert put(worker, item, "no", corrections=0).status_code == 200  # sent again
    assert put(worker, item, "yes", corrections=0).status_code == 409
    monkeypatch.setattr(corrections, "MOST", 1)
    assert put(worker, item, "yes").status_code == 409
    assert item.answers.get().value == "no"


def test_only_ones_own_answer_is_corrected_and_only_while_that_is_open(worker, item):
    project, owner = worker.project, worker.project.owner
    assert put(make_worker(project), item, "no").status_code == 404
    decisions.decide(worker, "stop", actor=owner)
    assert put(worker, item, "no").json()["error"]["code"] == "worker_stopped"
    decisions.decide(worker, "lift", actor=owner)
    rejecting.reject(worker.assignments.get(), "Careless", actor=owner)
    assert put(worker, item, "no").status_code == 409
    lifecycle.close(project, actor=owner)
    assert put(worker, item, "no").json()["error"]["code"] == "closed"
    projects.update_project(project, actor=owner, revisable=False)
    assert put(worker, item, "no").json()["error"]["code"] == "not_revisable"
    assert api_of(worker).send("GET", "my-answers/").status_code == 403
    assert not project.revisions.exists()


def test_a_corrected_gold_check_looks_like_any_other_and_stays_failed(checked):
    worker, claim = checked
    project, api = worker.project, api_of(worker)
    for item in claim.items:
        put(worker, item, "no")

    def without_ids(row):
        times = [version.pop("made_at") for version in row["history"]]
        return row | {"id": 0, "item": 0, "first": times[0]}

    rows = api.rows("my-answers/?search=no&label=no")
    assert [row["id"] for row in rows] == sorted(item.handle for item in claim.items)
    assert without_ids(rows[0]) == without_ids(rows[1])
    assert api.rows("my-answers/?search=yes") == api.rows("my-answers/?label=yes") == []
    held = personal_data.held_about(worker.user)["projects"][0]["answers"]
    assert [(a["value"], a["corrections"][0]["value"]) for a in held] == [("yes", "no")] * 2
    for value in ("yes", "no"):
        late = {"answers": entries(claim, value)}
        assert api("POST", f"/assignments/{claim.assignment.pk}/leftovers/", late)["missed"] == 0
    score()
    assert exported(project, "labels.csv") == {"plain": "no", "known": "yes"}


def test_a_correction_counts_once_its_item_has_stopped_being_gold_for_good(checked):
    worker, _ = checked
    project, known = worker.project, worker.project.items.get(name="known")
    rulings.rule(known, ["no"], actor=project.owner, as_example=True)
    put(worker, known, "no")
    score()
    rulings.undo(known, actor=project.owner)
    assert known.answers.get().value == "yes"

    Item.objects.filter(pk=known.pk).update(gold=None)
    score()
    assert exported(project, "items.csv")["known"] == "no"
    check_invariants(project)


@pytest.mark.parametrize(
    ("name", "steps", "check"),
    [
        ("known", ["no", "clear"], "yes"),
        ("known", ["clear", "no"], "yes"),
        ("plain", ["no", "set", "yes", "clear"], "no"),
    ],
)
def test_gold_that_is_cleared_and_set_again_checks_the_same_answer(checked, name, steps, check):
    worker, _ = checked
    project, item = worker.project, worker.project.items.get(name=name)
    owner, gold = Api(project.owner, f"projects/{project.pk}/"), {"set": "no", "clear": None}

    def counted_after(*steps):
        for step in steps:
            if step in gold:
                owner("PATCH", f"items/{item.pk}/", {"gold": gold[step]})
            else:
                put(worker, item, step)
        score()
        return item.answers.get().value

    assert (latest := counted_after(*steps)) != check
    assert counted_after("set") == check
    check_invariants(project)
    assert counted_after("clear") == latest


def test_my_answers_follow_new_classes_and_withdrawals_without_setting_gold_apart(checked):
    worker, claim = checked
    project, api = worker.project, api_of(worker)
    owner, plain = Api(project.owner, f"projects/{project.pk}/"), project.items.get(name="plain")

    def histories():
        return [[each["value"] for each in row["history"]] for row in api.rows("my-answers/")]

    for item in claim.items:
        put(worker, item, "no")
    owner("POST", "classes/", {"rename": {"yes": "aye", "no": "nay"}, "add": ["odd"]})
    assert owner("POST", "classes/offer-again/")["items"] == 1
    assert histories() == [["aye", "nay"]] * 2
    assert [put(worker, item, "odd").status_code for item in claim.items] == [200, 200]
    assert exported(project, "labels.csv") == {"plain": "odd", "known": "aye"}
    do_hit(worker, "aye")
    assert histories() == [["aye"], ["aye", "nay", "odd"]]

    api("PUT", f"my-notes/{plain.handle}/", {"text": "Hard"})
    owner("DELETE", f"items/{plain.pk}/")
    assert histories() == [["aye", "nay", "odd"]]
    assert put(worker, plain, "nay").status_code == 404
    assert owner.rows("adjudication/?queue=noted") == []
    assert plain.answers.filter(revisions__number=2).exists()
    check_invariants(project)


def test_the_answers_to_a_test_are_not_open_to_correction():
    rows = [{"id": "g", "text": "known", "gold": "no"}, {"id": "i", "text": "plain"}]
    worker = make_worker(project := make_project(items=rows, test_items=1, revisable=True))
    do_hit(worker, "yes")
    assert api_of(worker).rows("my-answers/") == []
    assert put(worker, project.items.get(name="g"), "no").status_code == 404
    assert worker.answers.get().value == "yes"


def test_corrections_raise_a_workers_score_but_nobodys_bonus():
    def truth(item):
        return ("yes", "no")[int(item.name[1:]) % 2]

    def careless(item):
        return truth(item) if int(item.name[1:]) % 4 < 3 else "yes"

    def outcome(*, correcting):
        project = make_project(items=24, items_per_hit=24, bonus=Decimal(1), revisable=True)
        for answer in (truth, truth, careless):
            do_hit(last := make_worker(project), answer)
        for item in project.items.all() if correcting else ():
            corrections.correct(last, item.handle, truth(item))
        score()
        approving.approve_all(project, None, actor=project.owner)
        bonuses.settle_now(project, actor=project.owner)
        given = project.assignments.order_by("pk").values_list("bonus_earned", flat=True)
        return project.worker_scores.get(worker=last).accuracy, list(given)

    (before, plain), (after, corrected) = outcome(correcting=False), outcome(correcting=True)
    assert after > before + 0.1
    assert corrected == plain
    assert 0 < plain[2] < plain[0]


def test_a_late_submit_does_not_undo_a_correction():
    worker = make_worker(make_project(items=1, revisable=True))
    claim = claiming.claim(worker)
    submitting.save_drafts(worker.user, claim.assignment.pk, entries(claim))
    lapse(claim.assignment)
    put(worker, claim.items[0], "no")
    submitting.submit(worker.user, claim.assignment.pk, entries(claim))
    assert worker.answers.get().value == "no"


def test_a_search_reads_the_item_the_answer_and_the_note_but_no_hidden_column():
    rows = [{"id": "a", "1": "Crème", "why": "secret"}, {"id": "b", "1": "plain", "why": "crème"}]
    config = {"choices": ["été", "7"]}
    project = make_project(items=rows, display=["1"], config=config, revisable=True)
    do_hit(worker := make_worker(project), lambda item: "été" if item.name == "a" else "7")
    api, page = api_of(worker), f"/work/{project.pk}/answers/?search=plain"
    api("PUT", f"my-notes/{project.items.get(name='b').handle}/", {"text": "Blurred"})

    def found(query):
        return [row["data"]["1"] for row in api.rows(f"my-answers/?{query}")]

    assert found("search=CRÈME") == found("search=été") == found("label=été") == ["Crème"]
    assert found("search=blur") == found("label=7") == ["plain"]
    assert found("search=secret") == []
    text = signed_in(worker.user).get(page).text
    assert ("Blurred" in text, "Crème" in text) == (True, False)


def test_a_written_text_can_be_corrected_until_it_goes_to_its_judges():
    project = make_project(kind="writing", config={"min_words": 1}, items=1, revisable=True)
    do_hit(worker := make_worker(project), {"text": "first"})
    assert put(worker, item := project.items.get(), {"text": "second"}).status_code == 200
    verification.forward(project)
    assert "judges" in put(worker, item, {"text": "third"}).json()["error"]["message"]
    assert project.texts.get().text == "second"
