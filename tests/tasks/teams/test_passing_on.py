import pytest

from annoplatform.errors import InputError
from tasks.accounts import members, tokens, users
from tasks.admission import eligibility, joining, qualifications
from tasks.errors import NotAllowed
from tasks.models import Worker
from tasks.operation import personal_data
from tasks.quality import decisions
from tasks.setup import projects, verification
from tasks.teams import ownership
from tests.support.making import Api, do_hit, make_project, make_user, make_worker, signed_in
from tests.support.teams import confirmed

pytestmark = pytest.mark.django_db


def refusal(worker):
    found = eligibility.refusal(Worker.objects.get(pk=worker.pk))
    return found and found.code


def test_the_page_says_what_follows_and_workers_carry_on():
    project, heir = make_project(items_per_hit=2), make_user()
    former = project.owner
    ann, secret = joining.invite(project, "ann", actor=former)
    bob = make_worker(project, "bob")
    make_worker(make_project(former, items=0), "ann")
    do_hit(ann)
    expert, heirs_own = (qualifications.named(each, "expert") for each in (former, heir))
    qualifications.earn(ann, expert, "Good work.")
    projects.update_admission(project, actor=former, required=[expert], earned_qualification=expert)
    members.add_member(project, heir, "adjudicator", actor=former)

    path = f"/projects/{project.pk}/team/owner/"
    question, _ = confirmed(signed_in(former), path, username=heir.username, stay="on")
    for said in ("links of 2 workers", "For the 1 in", "“expert” (as “expert (2)”)", "$0.10"):
        assert said in question
    project.refresh_from_db()
    assert project.owner == heir
    assert list(project.members.values_list("user", "role")) == [(former.pk, "manager")]
    assert tokens.find_token(secret, "invitation").user == ann.user
    assert (refusal(ann), refusal(bob)) == (None, "not_qualified")
    copy = project.requirements.get().qualification
    assert (copy.owner, project.earned_qualification) == (heir, copy)
    assert not heirs_own.grants.exists()

    decisions.decide(ann, "stop", actor=heir)
    assert (copy.grants.get().held, expert.grants.get().held) == (False, True)
    with pytest.raises(NotAllowed):
        ownership.pass_on(project, make_user(), actor=former)


def test_the_heir_makes_new_links_only_for_those_who_work_nowhere_else():
    project, heir = make_project(items=0), make_user()
    former, other = project.owner, make_project(project.owner, items=0)
    ann, bob, _ = (
        make_worker(project, "ann"),
        make_worker(project, "bob"),
        make_worker(other, "ann"),
    )
    project = ownership.pass_on(project, heir, actor=former)
    with pytest.raises(InputError, match=f"only {former} or an admin"):
        make_worker(project, "ann")
    assert joining.invite(project, "ann", actor=former)[0] == ann
    assert make_worker(project, "bob") == bob
    assert make_worker(other, "bob").user != bob.user, "the heir holds a link to that account"


def test_an_admin_rescues_a_disabled_owners_project_with_its_verification():
    writing = make_project(kind="writing", config={"fields": ["end"]}, items=1)
    judging, former = verification.judging_project(writing), writing.owner
    ann, admin, heir = make_worker(writing, "ann"), make_user("admin"), make_user()
    users.change_account(former, role="requester", active=False, actor=admin)
    api = Api(admin, "projects/")
    for project, user in ((judging, heir), (writing, make_user("worker")), (writing, former)):
        assert (
            api.send("POST", f"{project.pk}/owner/", {"username": user.username}).status_code == 400
        )
    assert refusal(ann) == "paused"

    api("POST", f"{writing.pk}/owner/", {"username": heir.username})
    assert set(heir.projects.filter(suspended=False, members=None)) == {writing, judging}
    assert refusal(ann) is None

    personal_data.erase(former, actor=admin)
    ann.user.refresh_from_db()
    assert ann.user.invited_by == heir
    (change,) = api.rows(f"{writing.pk}/log/?q=passed")[0]["changes"]
    assert (change["before"], change["after"]) == ("an erased account", heir.username)
