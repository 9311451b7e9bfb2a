from datetime import timedelta

import pytest
from django.utils import timezone

from tasks.work import claiming, finishing, submitting
from tests.support.invariants import check_invariants
from tests.support.making import Api, entries, make_project, make_worker, signed_in

pytestmark = pytest.mark.django_db


def test_the_form_turns_the_limit_off_and_only_an_untouched_hit_then_lapses():
    project = make_project(items=2, items_per_hit=1, reward=0)
    form = {"labels_per_item": 3, "items_per_hit": 1, "minutes": "", "reward": 0}
    form |= {"currency": "USD", "access": "link", "model": "auto"}
    signed_in(project.owner).post(f"/projects/{project.pk}/setup/work/", form)
    api = Api(make_worker(project).user)

    hit = api("POST", f"projects/{project.pk}/assignments/")
    assert (hit["timed"], hit["expires_at"][:4]) == (False, "9000")
    answers = [{"item": hit["items"][0]["id"], "value": "yes"}]
    ahead = api("POST", f"assignments/{hit['id']}/submit/", {"answers": answers})["next"]
    assert 100 < ahead["seconds_left"] <= 120
    begun = api("POST", f"assignments/{ahead['id']}/drafts/", {"answers": []})
    assert not begun["timed"]


@pytest.mark.parametrize(("sent", "stored"), [(0, None), (None, None), (60, 60)])
def test_the_api_takes_no_limit_as_zero_or_null_and_never_gives_null(sent, stored):
    project = make_project(items=0)
    api = Api(project.owner, f"projects/{project.pk}/")
    assert api("PATCH", "", {"time_limit_seconds": sent})["time_limit_seconds"] == (stored or 0)
    api("PATCH", "", {"name": "Another"})
    project.refresh_from_db()
    assert project.time_limit_seconds == stored


@pytest.mark.parametrize("all_idle", [False, True])
def test_the_requester_frees_the_items_of_someone_who_never_returns(all_idle):
    project = make_project(items=3, labels_per_item=1, time_limit_seconds=None)
    gone, other, owner = make_worker(project), make_worker(project), signed_in(project.owner)
    claim, overview = claiming.claim(gone), f"/projects/{project.pk}/"
    submitting.save_drafts(gone.user, claim.assignment.pk, entries(claim)[:1])
    assert "may not return" not in owner.get(overview).text
    gone.assignments.update(created_at=timezone.now() - timedelta(days=400))
    assert (finishing.expire_overdue(), claiming.claim(other)) == (0, None)
    assert "may not return" in owner.get(overview).text
    [row] = Api(project.owner, overview[1:]).rows("in-progress/")
    assert (row["items"], row["saved_answers"], row["expires_at"]) == (3, 1, None)

    address = f"{overview}in-progress/{'idle' if all_idle else claim.assignment.pk}/"
    asked = owner.post(address)
    assert "1 saved answer" in asked.text
    assert gone.assignments.open().exists()
    for _ in range(2):
        owner.post(address, dict(asked.context["fields"]))
    assert (gone.answers.count(), gone.assignments.get().earned) == (1, 33_333)
    assert {item.pk for item in claiming.claim(other).items} == {i.pk for i in claim.items[1:]}
    assert gone.assignments.get().deadline <= timezone.now()
    check_invariants(project)
