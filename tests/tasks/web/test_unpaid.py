"""On an unpaid project nobody sees money, the Pay tab or the word HIT."""

from decimal import Decimal

import pytest

from tasks.admission import joining
from tasks.models import Project
from tasks.quality import decisions
from tasks.revising import corrections
from tasks.setup import projects
from tasks.work import claiming
from tests.support.making import Api, do_hit, lapse, make_project, make_worker, signed_in
from tests.support.routes import Visitor, all_routes, undone
from tests.support.unpaid import WAY_TO_PAY, money_in
from tests.support.working import outlast_grace
from tests.support.world import make_world, path_arguments

pytestmark = pytest.mark.django_db

# Only the way to pay leads to the first two, and a worker's list of other projects to the third.
ABOUT_MONEY = {"pay-settings", "prolific-settings", "earnings"}
NO_PAGES = {"export", "batch-file", "kept-ledger", "api-reference", "my-data", "metrics"}


@pytest.mark.once_on_sqlite
def test_no_page_of_an_unpaid_project_speaks_of_money():
    world, faults, seen = make_world(paid=False), [], set()
    corrections.correct(world.worker, world.item.handle, "no")
    known, project = path_arguments(world), world.project
    people = [world.owner, world.worker.user, world.colleague.user, world.adjudicator.user, None]
    visitors = [Visitor(user) for user in people]
    pages = [r for r in all_routes() if not r.is_api and r.name not in ABOUT_MONEY | NO_PAGES]

    def walk(visitor, routes):
        for route in routes:
            reply = visitor.probe(route, "get", route.path(known))
            assert reply.status_code != 500, route.name
            seen.update([route.name] if reply.status_code == 200 else [])
            faults.extend(f"{route.name}: {found!r}" for found in money_in(reply.body))

    own = [route for route in pages if route.rule in ("public", "signed-in", "worker")]
    walk(visitors[0], pages)
    for visitor in visitors[1:3]:
        walk(visitor, own)
    walk(visitors[3], [route for route in pages if route.name in ("items", "item", "home")])
    walk(visitors[4], [route for route in pages if route.rule == "public"])
    varying = [r for r in pages if r.name in ("work", "project", "setup", "publish", "worker")]
    for state in ({"status": "draft"}, {"suspended": True}, {"training_items": 1, "test_items": 1}):
        with undone():
            Project.objects.filter(pk=project.pk).update(**state)
            decisions.decide(world.worker, "stop", actor=world.owner)
            walk(visitors[0], varying)
            walk(visitors[2], varying)
    assert not faults, "\n".join(dict.fromkeys(faults))
    assert {"work", "project", "pay", "publish", "my-answer", "data-card", "planner"} <= seen


def test_no_message_or_error_of_an_unpaid_project_speaks_of_money():
    project = make_project(reward=0, items_per_hit=1)
    worker, owner = make_worker(project), signed_in(project.owner)
    api, said = Api(worker.user), []
    for end in (lapse, outlast_grace, lambda hit: api("POST", f"assignments/{hit.pk}/return/")):
        end(hit := claiming.claim(worker).assignment)
        for action in ("drafts", "submit"):
            body = {"answers": [{"item": 1, "value": "yes"}]}
            said.append(api.send("POST", f"assignments/{hit.pk}/{action}/", body).json()["error"])
    do_hit(worker)
    here = f"/projects/{project.pk}/"
    for action in ("trust", "stop", "reinstate"):
        reply = owner.post(f"{here}workers/{worker.pk}/decide/", {"action": action}, follow=True)
        said.append({"message": reply.text})
        assert "Done." in reply.text
    for action in ("pause", "close"):
        said.append({"message": owner.post(f"{here}status/", {"action": action}, follow=True).text})
    joining.revoke_invitation(worker.user.tokens.get(project=project), actor=project.owner)
    said.append({"message": signed_in(worker.user).get(f"/work/{project.pk}/").text})
    assert [found for each in said for found in money_in(each["message"])] == []


def test_the_pay_tab_comes_with_a_reward_and_stays_once_money_was_offered_or_earned():
    project = make_project(reward=0)
    owner, worker = signed_in(project.owner), make_worker(project)

    def has_tab(**settings):
        projects.update_project(project, actor=project.owner, **settings)
        return ">Pay</a>" in owner.get(f"/projects/{project.pk}/").text

    assert not has_tab()
    way = WAY_TO_PAY.search(owner.get(f"/projects/{project.pk}/setup/work/").text)[0]
    assert 'name="reward"' in way
    for name in ("bonus", "test_reward", "wage_floor", "budget"):
        assert has_tab(**{name: Decimal(1)})
        assert not has_tab(**{name: None if name == "budget" else Decimal(0)})
    assert has_tab(reward=Decimal("0.10"))
    claiming.claim(worker)
    assert has_tab(reward=Decimal(0))
    do_hit(worker)
    assert has_tab()
    assert ">Earnings</a>" in signed_in(worker.user).get("/work/").text
