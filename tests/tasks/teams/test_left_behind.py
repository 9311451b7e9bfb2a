"""The webhooks and invitation links of those who no longer manage a project."""

import pytest

from tasks.accounts import members, tokens, users
from tasks.admission import joining
from tasks.operation import personal_data
from tasks.pipelines import webhooks
from tests.support.making import Api, make_project, make_user, signed_in
from tests.support.paying import confirmation
from tests.support.seen import words
from tests.support.teams import member_of

pytestmark = pytest.mark.django_db


def leave_things(project, user, name):
    """Returns a function that says whether the webhook and the link still work."""
    webhook = webhooks.add(project, f"https://{name}.invalid/", ["items.finished"], actor=user)
    _, secret = joining.invite(project, name, actor=user)
    return lambda: (
        project.webhooks.filter(pk=webhook.pk).exists(),
        tokens.find_token(secret, "invitation") is not None,
    )


def test_removing_a_manager_names_what_they_made_and_ends_what_is_ticked():
    project = make_project(items=0)
    member, page = member_of(project, "manager"), signed_in(project.owner)
    theirs = leave_things(project, member.user, "ann")
    owners = leave_things(project, project.owner, "bob")
    team = f"/projects/{project.pk}/team/"
    assert "former managers" not in page.get(team).text
    asked = page.post(path := f"{team}{member.pk}/remove/")
    assert "https://ann.invalid/" in asked.text
    assert "For ann" in words(asked.text)
    assert "bob" not in words(asked.text)
    page.post(path, confirmation(asked) | {"also": "remove_webhooks"})
    assert theirs() == (False, True)

    assert "former managers" in page.get(team).text
    asked = page.post(path := f"{team}left-behind/")
    done = page.post(path, confirmation(asked) | {"also": "revoke_links"}, follow=True)
    assert "Revoked 1 invitation link." in done.text
    assert "former managers" not in done.text
    assert (theirs(), owners()) == ((False, False), (True, True))


def test_the_routes_end_them_only_when_asked():
    project, heir = make_project(items=0), make_user()
    api, member = Api(project.owner, f"projects/{project.pk}/"), member_of(project, "manager")
    theirs = leave_things(project, member.user, "ann")
    owners = leave_things(project, project.owner, "bob")
    assert api.rows("webhooks/")[0]["made_by"] == member.user.username
    assert api.send("DELETE", f"members/{member.pk}/?revoke_links=perhaps").status_code == 400
    api("DELETE", f"members/{member.pk}/?revoke_links=true")
    api("POST", "owner/", {"username": heir.username, "stay": False, "remove_webhooks": True})
    assert (theirs(), owners()) == ((True, False), (False, True))


def test_an_owner_who_leaves_can_end_theirs_as_they_pass_the_project_on():
    project = make_project(items=0)
    owners, page = leave_things(project, project.owner, "bob"), signed_in(project.owner)
    path = f"/projects/{project.pk}/team/owner/"
    asked = page.post(path, {"username": make_user().username})
    page.post(path, confirmation(asked) | {"also": ["remove_webhooks", "revoke_links"]})
    assert owners() == (False, False)


@pytest.mark.parametrize("how", ["demoted", "disabled", "erased"])
def test_the_team_page_tells_of_them_however_a_manager_goes(how):
    project, admin = make_project(items=0), make_user("admin")
    member = member_of(project, "manager")
    leave_things(project, member.user, "ann")
    if how == "demoted":
        members.change_role(member, "adjudicator", actor=admin)
    elif how == "disabled":
        users.change_account(member.user, role="worker", active=False, actor=admin)
    else:
        personal_data.erase(member.user, actor=admin)
    assert "former managers" in signed_in(project.owner).get(f"/projects/{project.pk}/team/").text
