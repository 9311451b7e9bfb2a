"""Who is on a team, what their role opens, and how that ends."""

import io
import re

import pytest

from tasks.accounts import members, users
from tasks.admission import joining
from tasks.models import Project, Upload
from tasks.operation import personal_data
from tests.support.making import Api, do_hit, make_project, make_user, make_worker, score, signed_in
from tests.support.paying import confirmation
from tests.support.teams import confirmed, member_of

pytestmark = pytest.mark.django_db


def api_of(user, project):
    return Api(user, f"projects/{project.pk}/")


def test_a_member_is_added_changed_and_removed_and_the_log_says_so():
    project, user = make_project(items=0), make_user("worker")
    owner, theirs, page = api_of(project.owner, project), api_of(user, project), signed_in(user)
    body = {"username": user.username.upper(), "role": "manager"}
    assert [owner.send("POST", "members/", body).status_code for _ in "12"] == [201, 200]
    (row,) = owner.rows("members/")
    assert (row["username"], row["role"]) == (user.username, "manager")
    assert theirs("PATCH", "", {"reward": "0.25"})["role"] == "manager"
    assert project.name in page.get("/").text

    owner("PATCH", f"members/{row['id']}/", {"role": "adjudicator"})
    assert theirs.send("PATCH", "", {"reward": "9"}).status_code == 403
    (listed,) = theirs.rows("/projects/")
    assert listed["question"] == "Is it?"
    assert not {"reward", "currency", "budget", "link"} & set(listed)
    assert page.get(project.get_absolute_url())["Location"].endswith("/items/")

    owner("DELETE", f"members/{row['id']}/")
    assert theirs.send("GET").status_code == 403
    assert page.post(f"/projects/{project.pk}/sample/", {"size": 1}).status_code == 403
    changes = [(e["actor"], *c.values()) for e in owner.rows("log/") for c in e["changes"]]
    assert changes == [
        (project.owner.username, "role", "adjudicator", None),
        (project.owner.username, "role", "manager", "adjudicator"),
        (user.username, "reward", "0.1", "0.25"),
        (project.owner.username, "role", None, "manager"),
    ]
    assert len(owner.rows("log/?q=0.25")) == 1


def test_an_adjudicators_rulings_and_sample_labels_are_logged_under_their_name():
    project = make_project(items=1)
    do_hit(make_worker(project), "yes")
    score()
    user, item = member_of(project, "adjudicator").user, project.items.get().pk
    api = api_of(user, project)
    api("PUT", f"items/{item}/ruling/", {"labels": ["no"]})
    api("PUT", f"items/{item}/ruling/", {"labels": None})
    api("DELETE", f"items/{item}/ruling/")
    api("POST", "sample/", {"size": 1})
    api("PUT", f"sample/{item}/", {"labels": ["no"]})
    entries = project.audit_entries.filter(actor=user).order_by("pk")
    assert [(c["before"], c["after"]) for entry in entries for c in entry.changes] == [
        ("yes", "no (ruled)"),
        ("no (ruled)", "ambiguous (ruled)"),
        ("ambiguous (ruled)", "yes"),
        (None, ["no"]),
    ]


def test_a_stale_page_replaces_ones_own_ruling_but_not_a_colleagues():
    project = make_project(items=1)
    first, second = signed_in(project.owner), signed_in(member_of(project, "adjudicator").user)
    path = f"/projects/{project.pk}/items/{project.items.get().pk}/"

    def seen_on(page):
        return re.search('name="ruling_seen" value="(.*?)"', page.text)[1]

    def send(client, seen, **fields):
        page = client.post(f"{path}ruling/", {"ruling_seen": seen, **fields}, follow=True)
        return project.rulings.get().labels, page

    unruled = seen_on(second.get(path))
    send(first, unruled, label="no")
    assert send(first, unruled, label="yes")[0] == ["yes"]
    for stale in ({"label": "no"}, {"action": "undo"}):
        labels, page = send(second, unruled, **stale)
        assert (labels, "Someone else has ruled" in page.text) == (["yes"], True)
    assert send(second, seen_on(page), label="no")[0] == ["no"]


def test_an_account_that_is_not_one_persons_own_cannot_be_added():
    project, disabled = make_project(), make_user()
    users.change_account(disabled, role="requester", active=False, actor=make_user("admin"))
    invitee, guest = make_worker(project).user, joining.join_by_link(project, None).user
    invitee.set_password("chosen by whoever held the link")
    invitee.save()
    api = api_of(project.owner, project)
    for name, cause in (
        ("nobody", "no account"),
        (project.owner.username, "owns this project"),
        (disabled.username, "disabled"),
        (invitee.username, "opened by a link"),
        (guest.username, "opened by a link"),
    ):
        error = api.send("POST", "members/", {"username": name, "role": "manager"}).json()["error"]
        assert (error["field"], cause in error["message"]) == ("username", True), error
    assert not project.members.exists()


def test_a_demoted_member_stays_unless_an_invitation_opens_their_account_again():
    project, admin = make_project(items=0), make_user("admin")
    plain, invitee = make_user(), make_worker(make_project(items=0)).user
    users.change_account(invitee, role="requester", active=True, actor=admin)
    invitee.set_password("a password of their own")
    invitee.save()
    for user in (plain, invitee):
        members.add_member(project, user, "manager", actor=admin)
        users.change_account(user, role="worker", active=True, actor=admin)
    assert [api_of(u, project).send("GET").status_code for u in (plain, invitee)] == [200, 403]


def test_a_member_annotates_where_only_the_invited_may_until_they_are_removed():
    project = make_project(access="invited", items_per_hit=2)
    member = member_of(project, "adjudicator")
    api = api_of(member.user, project)
    assert api.send("GET", "terms/").status_code == 403, "looking does not make them a worker"
    assert api.send("POST", "assignments/").status_code == 201
    worker = project.workers.get(name=member.user.username)

    owner = signed_in(project.owner)
    question, _ = confirmed(owner, f"/projects/{project.pk}/team/{member.pk}/remove/")
    assert "finish the items that they hold, and get no more" in question
    assert do_hit(worker).status == "submitted"
    assert api.send("POST", "assignments/").json()["error"]["code"] == "not_invited"

    members.add_member(project, member.user, "adjudicator", actor=project.owner)
    assert api.send("POST", "assignments/").status_code == 201


def test_a_second_click_on_remove_says_that_it_is_done():
    project = make_project(items=0)
    page, member = signed_in(project.owner), member_of(project, "manager")
    yes = confirmation(page.post(path := f"/projects/{project.pk}/team/{member.pk}/remove/"))
    for _ in range(2):
        assert "no longer on the team" in page.post(path, yes, follow=True).text


def test_a_member_leaves_and_the_owner_annotates_from_the_team_page():
    project = make_project(access="invited")
    team = f"/projects/{project.pk}/team/"
    _, reply = confirmed(signed_in(member_of(project, "adjudicator").user), team + "leave/")
    assert (reply["Location"], project.members.count()) == ("/", 0)
    assert signed_in(project.owner).post(team + "annotate/")["Location"] == f"/work/{project.pk}/"
    assert project.workers.get().user == project.owner


def test_a_manager_who_copies_manages_a_copy_of_the_same_owner():
    project = make_project(items=0)
    manager = member_of(project, "manager").user
    member_of(project, "adjudicator")
    copy = Project.objects.get(pk=api_of(manager, project)("POST", "copy/")["id"])
    assert copy.owner == project.owner
    assert list(copy.members.values_list("user", "role")) == [(manager.pk, "manager")]
    assert copy.audit_entries.get(action="created project").actor == manager


def test_an_erased_manager_leaves_their_uploads_and_no_name():
    project = make_project(items=0)
    manager = member_of(project, "manager").user
    file = io.BytesIO(b"id,text\na,one")
    file.name = "items.csv"
    api_of(manager, project).client.post(f"/api/v1/projects/{project.pk}/items/", {"file": file})
    assert personal_data.held_about(manager)["teams"][0]["role"] == "manager"
    personal_data.erase(manager, actor=None)
    assert (Upload.objects.get().owner, project.items.count()) == (project.owner, 1)
    assert manager.username not in str(api_of(project.owner, project).rows("log/"))
