"""A manager's powers reach nothing in the owner's other projects."""

import pytest

from annoplatform.errors import InputError
from tasks.admission import joining, qualifications
from tasks.setup import verification
from tests.support.making import Api, make_project, make_worker, signed_in
from tests.support.teams import member_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return make_project(items=1)


@pytest.fixture
def other(project):
    return make_project(project.owner, items=1)


@pytest.fixture
def manager(project):
    return member_of(project, "manager").user


def test_a_managers_invitee_is_never_the_owners_of_that_name(project, other, manager):
    earlier = make_worker(other, "ann")
    ann, bob = (joining.invite(project, name, actor=manager)[0] for name in ("ann", "bob"))
    assert ann.user != earlier.user
    assert make_worker(other, "bob").user != bob.user
    for actor in (manager, project.owner):
        assert joining.check_invitees(project, ["bob"], actor=actor) == ["bob"]
        assert joining.invite(project, "bob", actor=actor)[0] == bob
    assert joining.name_on_joining(other, ann.user) == "", "or it would match an allow list"


def test_a_manager_gets_no_link_to_an_account_that_opens_another_project(project, other, manager):
    make_worker(project, "ann")
    joining.join_by_link(other, joining.invite(project, "bob", actor=manager)[0].user)
    for name in ("ann", "bob"):
        with pytest.raises(InputError, match=f"only {project.owner} or an admin"):
            joining.invite(project, name, actor=manager)
    page = signed_in(manager).post(f"/projects/{project.pk}/invitations/", {"name": "cy\nann"})
    assert "or an admin can make one" in page.text
    assert project.token_set.count() == 2


def test_a_writer_invited_to_judge_is_the_same_person():
    writing = make_project(kind="writing", config={"fields": ["end"]}, items=1)
    judging = verification.judging_project(writing)
    ann = joining.invite(writing, "ann", actor=member_of(writing, "manager").user)[0]
    with pytest.raises(InputError, match="other projects too"):
        joining.invite(judging, "ann", actor=member_of(judging, "manager").user)
    assert make_worker(judging, "ann").user == ann.user


def test_a_manager_uses_only_new_qualifications_and_the_projects_own(project, manager):
    api, owner = Api(manager, f"projects/{project.pk}/"), project.owner
    ann = make_worker(project, "ann")
    qualifications.named(owner, "secret")
    qualifications.set_admission(
        project, actor=owner, barring=[qualifications.named(owner, "slow")]
    )
    grant = {"worker": "ann", "qualification": "secret"}
    assert api.send("POST", "grants/", grant).status_code == 400
    assert api.send("PUT", "admission/", {"earned_qualification": "secret"}).status_code == 400
    assert not ann.user.grants.exists()

    api("PUT", "admission/", {"required": ["keen"]})
    assert api("PUT", "admission/", {"barring": ["slow"]})["barring"] == ["slow"]
    api("POST", "grants/", grant | {"qualification": "keen"})
    assert ann.user.grants.get().qualification.owner == owner
    assert api.rows("log/?q=who may work")[0]["changes"] == [
        {"field": "required", "before": ["keen"], "after": []},
        {"field": "barring", "before": [], "after": ["slow"]},
    ]
