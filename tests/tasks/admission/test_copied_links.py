"""A password that was set by whoever had a copy of an invitation link."""

import pytest
from django.test import Client

from tasks.admission import joining
from tasks.models import Token
from tests.support.making import Api, make_project, signed_in

pytestmark = pytest.mark.django_db
PHRASE = "a rather long phrase"


def signs_in(browser):
    browser.post("/sign-in/", {"username": "stranger", "password": PHRASE})
    return browser.get("/account/").status_code == 200


@pytest.fixture
def ann():
    """Her link was used to set a password, and then revoked."""
    project, browser = make_project(items=1), Client()
    worker, secret = joining.invite(project, "ann", actor=project.owner)
    browser.get(f"/invitation/{secret}/")
    new = {"sign_in_name": "stranger", "new_password1": PHRASE, "new_password2": PHRASE}
    browser.post("/account/", new)
    page, path = signed_in(project.owner), f"/projects/{project.pk}/invitations/"
    assert "Remove the password" not in page.get(path).text
    done = page.post(f"{path}{Token.objects.get(project=project).pk}/", follow=True)
    assert "has a password" in done.text
    assert "Remove the password" in done.text
    return worker


def test_a_new_link_can_shut_its_setter_out(ann):
    project, stranger = ann.project, Client()
    assert signs_in(stranger)
    form = {"name": "ann\nbob", "remove_password": "on"}
    made = signed_in(project.owner).post(f"/projects/{project.pk}/invitations/", form)
    assert not signs_in(stranger), "neither the session nor the password is left"
    hers = Client()
    hers.get(dict(made.context["links"])["ann"])
    assert hers.get("/account/").context["user"] == ann.user


def test_the_route_removes_it_only_when_asked_and_not_from_anothers_worker(ann):
    api = Api(ann.project.owner, f"projects/{ann.project_id}/")
    api("POST", "workers/", {"name": "ann"})
    elsewhere = joining.worker_for(make_project(items=1, access="listed"), ann.user)
    asking = {"name": "ann", "remove_password": True}
    assert "only an admin" in api.send("POST", "workers/", asking).json()["error"]["message"]
    assert signs_in(Client())
    elsewhere.delete()
    api("POST", "workers/", asking)
    assert not signs_in(Client())
