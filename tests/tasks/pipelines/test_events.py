"""Which events are noted for a webhook, and when. Nothing is sent here."""

import json

import pytest

from tasks.imports import uploads
from tasks.models import Webhook
from tasks.pipelines import announcing, webhooks
from tasks.projects.pseudonyms import pseudonym
from tasks.quality import decisions
from tests.support.making import do_hit, make_project, make_worker, score
from tests.support.routes import undone


def listen(project, *events):
    """Returns a function that runs the job, and gives the new events with their data."""
    url, seen = "https://receiver.invalid/", set()
    webhook = webhooks.add(project, url, events or Webhook.Event.values, actor=project.owner)

    def news():
        project.webhooks.update(look_after=project.created_at)
        announcing.announce_all()
        assert not project.setbacks.exists()
        new = list(webhook.deliveries.exclude(pk__in=seen).order_by("pk"))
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
