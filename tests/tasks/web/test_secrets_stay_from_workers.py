"""What a worker is sent does not depend on gold, or on what others have answered."""

import re
import time

import pytest
from django.utils import timezone

from tasks.models import Answer, Assignment, Item, ItemScore
from tests.support.routes import Visitor, all_routes, undone
from tests.support.world import make_world, path_arguments

pytestmark = pytest.mark.django_db

ROUTES = {route.name: route for route in all_routes()}
_FORM_TOKEN = re.compile(r"\b[A-Za-z0-9]{64}\b")


def sent_to_worker(world, known, visitor):
    """Every reply, with its headers: to each GET before and after the HIT, and to the work."""
    handles = [item.handle for item in world.held.items]
    answers = {"answers": [{"item": handle, "value": world.mine} for handle in handles]}
    pages = [
        (route, "get", route.path(known, **place), {"column": "image"})
        for route in ROUTES.values()
        if route.rule in ("worker", "signed-in") or route.name == "sandbox"
        if "get" in route.methods
        for place in ([{"handle": h} for h in handles] if "handle" in route.arguments else [{}])
    ]
    work = [("api:claim", {}), ("api:drafts", answers), ("work-feedback", {})]
    work += [("api:report", {"item": handle, "text": "Odd."}) for handle in handles]
    work += [("api:submit", answers)]
    posts = [(ROUTES[name], "post", ROUTES[name].path(known), body) for name, body in work]
    sent = []
    for route, *call in [*pages, *posts, *pages]:
        reply = visitor.call(route, *call)
        assert reply.status_code < 500
        assert reply.status_code == 200 or not route.name.startswith(("api:submit", "api:claim"))
        headers = {name: value for name, value in reply.headers.items() if name != "Expires"}
        sent.append((route.name, reply.status_code, headers, _FORM_TOKEN.sub("", reply.body)))
    return sent


def mix_in(world, place, gold):
    """Make one item of the held HIT a check, as if it had been gold when the HIT was made."""
    assignment = Assignment.objects.get(pk=world.held.assignment.pk)
    slot = assignment.slots[place]
    slot["held"] = False
    assignment.save()
    Item.objects.filter(pk=slot["item"]).update(gold=gold, wanted=0, taken=0)


@pytest.mark.once_on_sqlite
@pytest.mark.parametrize(
    ("kind", "mine", "right"),
    [("correction", "mine", "mine"), ("html", {"answer": "mine"}, "mine")],
)
def test_replies_are_the_same_whichever_item_is_gold_and_whatever_others_said(
    kind, mine, right, monkeypatch
):
    world = make_world(kind)
    world.mine, known, visitor = mine, path_arguments(world), Visitor(world.worker.user)
    held = [item.pk for item in world.held.items]
    world.project.items.exclude(pk__in=held).update(wanted=0)  # the next HIT would be random
    now, clock = timezone.now(), time.time()
    monkeypatch.setattr(timezone, "now", lambda: now)
    monkeypatch.setattr(time, "time", lambda: clock)
    seen = []
    for place, gold, others in [(0, right, "hush"), (2, right, "hush"), (0, "golden", "quiet")]:
        with undone():
            mix_in(world, place, [gold])
            Answer.objects.filter(worker=world.colleague).update(value=others, labels=[others])
            ItemScore.objects.update(label=others, units=[[others, 1.0, [], None]])
            sent = sent_to_worker(world, known, visitor)
            assert Answer.objects.filter(worker=world.worker, purpose="gold").count() == 1
        # Answers are stamped by the database's field default, which holds the real clock.
        seen.append([(*rest, re.sub(r"\d\d:\d\d:\d\d\.?\d*", "", body)) for *rest, body in sent])
        for name, *_, body in sent:
            assert not re.search("golden|hush|quiet|bob", body), name
    for first, *rest in zip(*seen, strict=True):
        first[2].pop("Content-Length", None)
        for other in rest:
            other[2].pop("Content-Length", None)
            assert other == first
