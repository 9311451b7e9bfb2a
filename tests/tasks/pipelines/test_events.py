"""Which events are noted for a webhook, and when. Nothing is sent here."""

import io
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from tasks.admission import joining
from tasks.imports import uploads
from tasks.models import Webhook
from tasks.pipelines import announcing, publishing, webhooks
from tasks.projects.pseudonyms import pseudonym
from tasks.quality import decisions
from tests.support.making import Api, do_hit, make_project, make_user, make_worker, score, signed_in
from tests.support.routes import undone


def listen(project, *events):
    """Returns a function that runs the job, and gives the new events with their data."""
    url, seen = "https://receiver.invalid/", set()
    webhook = webhooks.add(project, url, events or Webhook.Event.values, actor=project.owner)

    def news():
        project.webhooks.update(look_after=project.created_at)
        announcing.announce_all()
        assert not project.setbacks.exists()
        due = webhook.deliveries.exclude(next_attempt_at=None).order_by("next_attempt_at", "pk")
        new = list(due.exclude(pk__in=seen))
        seen.update(each.pk for each in new)
        messages = [json.loads(each.body) for each in new]
        assert all(each["data"].pop("project") == project.pk for each in messages)
        return [(each["type"], each["data"]) for each in messages]

    return news


def labels(event):
    name, data = event
    assert name == "items.finished"
    return {each["item"]: each["label"] for each in data["items"]}


def test_items_are_announced_once_with_their_fitted_labels_and_then_the_project():
    project = make_project(items=4, labels_per_item=1, items_per_hit=2)
    worker = make_worker(project)
    do_hit(worker)
    score()
    news = listen(project)
    assert news() == [], "what was finished before the webhook was added is no news"
    do_hit(worker, "no")
    assert news() == [], "the last answers are not scored yet"
    score()
    items, whole = news()
    assert (labels(items), whole) == ({"i2": "no", "i3": "no"}, ("project.finished", {"items": 4}))
    assert news() == []

    uploads.add_items(project, [{"id": "more", "text": "a"}, {"text": "b", "gold": "no"}])
    do_hit(worker)
    score()
    items, whole = news()
    assert (labels(items), whole) == ({"more": "yes"}, ("project.finished", {"items": 5}))


def test_a_finish_between_two_looks_is_announced_after_its_labels():
    project = make_project(items=2, labels_per_item=1)
    news, api = listen(project), Api(project.owner, f"projects/{project.pk}/")
    do_hit(make_worker(project), "no")
    api("POST", "items/", {"items": [{"id": "more", "text": "a"}]})
    assert news() == [], "the last answers are not scored yet"
    score()
    items, whole = news()
    assert (labels(items), whole) == ({"i0": "no", "i1": "no"}, ("project.finished", {"items": 2}))
    assert news() == []


def test_a_finish_while_a_file_is_previewed_is_announced():
    project = make_project(items=1, labels_per_item=1)
    news = listen(project, "project.finished")
    upload = uploads.receive(project.owner, project, "items", io.BytesIO(b"id,text\nmore,a\n"))
    do_hit(make_worker(project))
    signed_in(project.owner).post(f"/uploads/{upload.pk}/", {"action": "import"})
    score()
    assert (project.items.count(), news()) == (2, [("project.finished", {"items": 1})])


def test_each_finish_is_announced_once_though_no_job_ran_between():
    project = make_project(items=2, labels_per_item=1)
    news, api = listen(project, "project.finished"), Api(project.owner, f"projects/{project.pk}/")
    first, second = make_worker(project), make_worker(project)
    do_hit(first)
    api("PATCH", "", {"labels_per_item": 2})
    do_hit(second)
    api("PATCH", "", {"name": "Done"})
    score()
    assert news() == [("project.finished", {"items": 2})] * 2


def test_a_block_that_an_invitation_or_a_newcomer_ends_between_two_looks_is_announced():
    project = make_project(items=1, labels_per_item=2, access="link")
    news, page = listen(project, "project.blocked"), signed_in(project.owner)
    do_hit(make_worker(project))
    page.post(f"/projects/{project.pk}/invitations/", {"name": "bob"})
    decisions.decide(project.workers.get(name="bob"), "pause", actor=project.owner)
    joining.join_by_link(project, make_user("worker"))
    assert [(event, data["items"]) for event, data in news()] == [("project.blocked", 1)] * 2


@pytest.mark.parametrize(("rest", "noted"), [(4, 1), (60, 0)])
def test_a_managers_change_waits_for_a_quick_look_but_not_for_a_slow_one(rest, noted):
    project = make_project(items=1, labels_per_item=2)
    listen(project, "project.blocked")
    do_hit(make_worker(project))
    project.webhooks.update(look_after=timezone.now() + timedelta(seconds=rest))
    Api(project.owner, f"projects/{project.pk}/")("PATCH", "", {"name": "Other"})
    assert project.webhooks.get().deliveries.count() == noted


def test_a_managers_change_leaves_a_refits_labels_to_the_job():
    project = make_project(items=2, labels_per_item=1)
    do_hit(make_worker(project))
    news = listen(project, "project.finished")
    score()
    Api(project.owner, f"projects/{project.pk}/")("PATCH", "", {"name": "Other"})
    assert publishing.is_behind(project.pk)
    assert news() == [("project.finished", {"items": 2})]


def test_an_item_that_the_fit_reopens_is_not_announced():
    settings = {"adaptive": True, "least_labels": 1, "most_labels": 3, "target_confidence": 0.999}
    project = make_project(items=2, **settings)
    news = listen(project, "items.finished", "project.finished")
    do_hit(make_worker(project), lambda item: "yes" if item.name == "i0" else "no")
    assert project.items.finished().count() == 2
    assert news() == []
    score()
    assert project.items.finished().count() == 0
    assert news() == []


def test_many_items_go_in_several_messages(monkeypatch):
    monkeypatch.setattr(announcing, "ITEMS_A_MESSAGE", 2)
    project = make_project(items=5, labels_per_item=1)
    news = listen(project, "items.finished")
    do_hit(make_worker(project))
    score()
    assert [list(labels(each)) for each in news()] == [["i0", "i1"], ["i2", "i3"], ["i4"]]


def test_a_blocked_project_is_announced_once_each_time():
    project = make_project(items=3, labels_per_item=2)
    news = listen(project, "project.blocked")
    do_hit(make_worker(project))
    [(event, data)] = news()
    assert (event, data["code"], data["items"]) == ("project.blocked", "workers", 3)
    assert news() == []
    second = make_worker(project)
    assert news() == []
    decisions.decide(second, "stop", actor=project.owner)
    assert [event for event, _ in news()] == ["project.blocked"]


@pytest.mark.parametrize("action", ["stop", "exclude"])
def test_a_stop_is_noted_in_its_own_transaction_and_names_a_pseudonym(action):
    project = make_project(items=1)
    worker = make_worker(project, "Ann Example")
    news, others = listen(project), listen(project, "items.finished")
    with undone():
        decisions.decide(worker, action, actor=project.owner)
        assert project.webhooks.earliest("pk").deliveries.count() == 1
    assert news() == []
    for _ in range(2):
        decisions.decide(worker, action, actor=project.owner, note="Ann was careless.")
    assert news() == [("worker.stopped", {"worker": pseudonym(worker)})]
    assert others() == []
