"""A withdrawn item leaves every result, costs no worker anything, and can come back."""

from decimal import Decimal

import pytest

from tasks.editing import many_items, one_item
from tasks.errors import Conflict
from tasks.pay import bonuses
from tasks.projects import bulk_changes
from tasks.projects.progress import current_run, progress
from tasks.review import gold_sample, rulings
from tasks.review.certificate import frozen, issuing, standing
from tasks.setup import projects, verification
from tasks.work import claiming, submitting
from tests.support.files import exported
from tests.support.invariants import check_invariants
from tests.support.item_changes import api_of, item_named, restore, withdraw
from tests.support.labelled import crowd_project, truth_of
from tests.support.making import do_hit, entries, make_project, make_worker, score, signed_in
from tests.support.paying import confirmation, confirmed
from tests.support.quality import known_project, scored_crowd, truth, wrong


def labels_of(project):
    return {row["item"]: (row["label"], row["n_labels"]) for row in exported(project, "items.csv")}


def test_it_leaves_every_result_and_all_comes_back_when_it_is_restored():
    project = crowd_project((1, 1, 0.8), size=12, gold={0: "no"})
    api, gone = api_of(project), ["i0", "i1", "i2", "i3"]
    rulings.rule(item_named(project, "i1"), ["no"], actor=project.owner)
    gold_sample.draw(project, 11, actor=project.owner)
    before, counts = labels_of(project), progress(project)

    assert withdraw(project, *gone) == 4
    kept = {f"i{n}" for n in range(4, 12)}
    for name in ("items.csv", "inputs.csv", "mturk.csv"):  # at once, before any refit
        rows = exported(project, name)
        assert {row.get("item") or row.get("id") or row["HITId"] for row in rows} == kept
    marks = {(row["item"], row["withdrawn"]) for row in exported(project, "labels.csv")}
    assert marks == {(name, str(name in gone).lower()) for name in before}
    assert {row["name"] for row in api.rows("items/")} == kept
    assert {row["name"] for row in api.rows("sample/")} == kept
    assert [row["name"] for row in api.rows("items/?status=withdrawn")] == gone
    assert set(frozen.certifiable(project).values_list("name", flat=True)) == kept
    assert (progress(project).items, progress(project).wanted) == (8, 8 * project.labels_per_item)
    assert not project.items.gold().exists()
    with pytest.raises(Conflict):
        rulings.undo(project.items.get(name="i1"), actor=project.owner)
    score()
    assert (current_run(project).labels_used, current_run(project).summary["items"]) == (24, 8)
    assert set(project.worker_scores.values_list("n_labels", flat=True)) == {8}

    assert restore(project, *gone) == 4
    score()
    assert (labels_of(project), progress(project)) == (before, counts)


def test_a_hit_that_holds_it_is_finished_and_paid_and_nobody_else_is_given_it():
    project = make_project(items=3, items_per_hit=2, labels_per_item=2)
    first, second = make_worker(project), make_worker(project)
    claim = claiming.claim(first)
    withdraw(project, "i0", "i1")
    submitting.submit(first.user, claim.assignment.pk, entries(claim), want_next=False)
    claim.assignment.refresh_from_db()
    assert claim.assignment.earned == 100_000
    assert [each.item.name for each in do_hit(second).answers.all()] == ["i2"]
    projects.update_project(project, actor=project.owner, labels_per_item=3)
    assert claiming.claim(second) is None

    restore(project, "i0")
    assert [item.name for item in claiming.claim(second).items] == ["i0"]
    assert (item_named(project, "i0").collected, item_named(project, "i0").wanted) == (1, 3)
    check_invariants(project, highest_quota=3)


def test_withdrawn_gold_checks_nobody():
    rows = [{"id": "g", "text": "known", "gold": "yes"}, {"id": "a", "text": "open"}]
    project = make_project(items=rows, items_per_hit=2, gold_rate=0.5)
    withdraw(project, "g")
    assert [item.name for item in claiming.claim(make_worker(project)).items] == ["a"]


def test_a_certificate_loses_what_is_withdrawn_and_counts_a_dodged_label_as_wrong():
    project = crowd_project((1, 1, 1), size=40)
    issuing.start(project, 30, 0.7, actor=project.owner)
    dodged, *sample = project.sample.order_by("pk")
    for each in sample:
        gold_sample.label(each, [truth_of(int(each.item.name[1:]))])
    withdraw(project, dodged.item.name)
    assert standing.under_way(project) is None
    assert standing.issued(project).verdict.whole.wrong == 1

    restore(project, dodged.item.name)
    score()
    before = standing.issued(project)
    assert not before.outdated
    assert before.marked == 40
    withdraw(project, sample[0].item.name, project.items.filter(sampled=None).first().name)
    after = standing.issued(project)
    assert after.drift.lost == 2
    assert "The project has lost 2 items." in after.outdated


def test_a_written_text_stays_in_labels_csv_when_its_prompt_is_withdrawn():
    config = {"fields": ["end"], "min_words": 1}
    project = make_project(kind="writing", config=config, items=1, labels_per_item=1)
    do_hit(make_worker(project), {"texts": {"end": "And so on"}})
    verification.forward_texts()
    text = project.texts.get()
    wanted = project.verified_task.verdict_wanted("end")
    rulings.rule(text.item, [wanted], actor=project.owner)
    type(text.item.score).objects.update(revision=99)
    assert len(exported(project, "items.csv")) == 1
    withdraw(project, "i0")
    assert exported(project, "items.csv") == []
    [row] = exported(project, "labels.csv")
    assert ("And so on" in row["label"], row["withdrawn"]) == (True, "true")


def test_a_large_withdrawal_goes_on_in_batches_and_can_be_undone_half_way(monkeypatch):
    monkeypatch.setattr(many_items, "BATCH", 4)
    project = make_project(items=10)
    withdraw(project, "i3")
    monkeypatch.setattr(bulk_changes, "REQUEST_SECONDS", 0)
    api = api_of(project)
    reply = api.send("POST", "items/withdraw/", {"filter": {"search": "text"}})
    assert (reply.status_code, reply.json()["total"], reply.json()["done"]) == (202, 9, 0)
    withdraw_too = api("POST", "items/withdraw/", {"names": ["i9"]})
    api("POST", "items/restore/", {"change": withdraw_too["id"]})
    api("POST", "items/restore/", {"change": reply.json()["id"]})
    bulk_changes.advance(project.pk)
    assert [each["done"] for each in api.rows("changes/")] == [9, 0, 0, 9, 1]
    assert [item.name for item in project.items.withdrawn()] == ["i3"]
    check_invariants(project)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, None),
        ({"all": False}, None),
        ({"all": True, "names": ["i0"]}, None),
        ({"filter": {}}, "filter"),
        ({"filter": {"search": " "}}, "filter"),
        ({"filter": {"status": "unscored", "lable": "no"}}, "filter.lable"),
        ({"all": True, "search": "text 1"}, "search"),
        ({"names": ["i0", "nope"]}, "names"),
        ({"items": [10**9]}, "items"),
    ],
)
def test_an_unclear_choice_of_items_withdraws_none(body, field):
    project = make_project(items=2)
    reply = api_of(project).send("POST", "items/withdraw/", body)
    assert (reply.status_code, reply.json()["error"]["field"]) == (400, field)
    assert project.items.current().count() == 2


def test_the_page_withdraws_just_what_it_asked_about_once_and_offers_an_undo():
    project = crowd_project((1, 1), size=6)
    client, page = signed_in(project.owner), f"/projects/{project.pk}/items/"
    form = {"action": "withdraw-items", "scope": "all"}
    asked = client.post(f"{page}change/?label=yes", form)
    assert "Withdraw 3 items?" in asked.text
    assert "The scores lose 6 answers" in asked.text
    one_item.edit(item_named(project, "i0"), {}, "yes", actor=project.owner)
    score()
    for _ in range(2):
        listed = client.post(f"{page}change/?label=yes", confirmation(asked), follow=True)
    assert sorted(item.name for item in project.items.withdrawn()) == ["i1", "i3", "i5"]
    [change] = listed.context["withdrawals"]
    undone = client.post(f"{page}undo/", {"change": change.pk}, follow=True)
    assert "Restored 3 items." in undone.text
    assert undone.context["withdrawals"] == []
    again = client.post(f"{page}undo/", {"change": change.pk}, follow=True)
    assert "The items are restored." in again.text

    refused = client.post(f"{page}change/?label=yse", form, follow=True)
    assert "Mend the filter first." in refused.text
    item = item_named(project, "i2")
    shown = confirmed(client, f"{page}change/", form | {"scope": "one", "item": item.pk})
    assert "This item was withdrawn" in shown.text
    assert "The item is restored." in client.post(f"{page}{item.pk}/restore/", follow=True).text


def test_a_withdrawn_item_does_not_hold_up_new_settings_and_stays_out_if_they_do_not_fit():
    rows = [{"id": "a", "text": "One", "other": "Two"}, {"id": "b", "text": "One", "other": ""}]
    project = make_project(kind="correction", items=rows, publish=False)
    withdraw(project, "b")
    projects.update_project(project, actor=project.owner, config={"text_column": "other"})
    assert restore(project, "b") == 0


def test_a_test_whose_items_are_all_withdrawn_is_paid_and_neither_passed_nor_failed():
    project = known_project(items=1, gold=4, test_items=2, test_reward=Decimal("0.05"))
    worker = make_worker(project)
    claim = claiming.claim(worker)
    withdraw(project, *(item.name for item in claim.items))
    submitting.submit(worker.user, claim.assignment.pk, entries(claim, wrong), want_next=False)
    worker.refresh_from_db()
    assert (worker.passed_test, worker.tests_taken) == (False, 0)
    assert worker.assignments.get().earned == 50_000
    assert do_hit(worker, truth).purpose == "test"
    worker.refresh_from_db()
    assert worker.passed_test
    check_invariants(project)


@pytest.mark.parametrize("left", [0, 2])
def test_a_bonus_stands_if_too_few_answers_remain_to_judge_by(left):
    project, _ = scored_crowd(truth, truth, truth, bonus=Decimal("0.10"))
    before = bonuses.quote(project)
    assert min(micros for *_, micros in before) > 50_000
    withdraw(project, *(f"i{n}" for n in range(left, 40)))
    score()
    assert bonuses.quote(project) == before
