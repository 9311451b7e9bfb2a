import pytest

from tasks.accounts import members
from tasks.operation import personal_data
from tasks.review import rulings
from tasks.work import claiming, submitting
from tests.support.making import Api, entries, make_project, make_user, make_worker, signed_in

pytestmark = pytest.mark.django_db


def test_a_note_reaches_the_adjudicator_and_waits_until_it_is_read_or_ruled_on():
    project = make_project(items=2, items_per_hit=1)
    claim = claiming.claim(worker := make_worker(project))
    members.add_member(project, judge := make_user("worker"), "adjudicator", actor=project.owner)
    own, team = (Api(user, f"projects/{project.pk}/") for user in (worker.user, judge))
    item, pages = claim.items[0], signed_in(judge)
    note = f"my-notes/{item.handle}/"

    def waiting():
        return [row["name"] for row in team.rows("adjudication/?queue=noted")]

    own("PUT", note, {"text": "Sarcasm <b>?"})
    assert "Sarcasm &lt;b&gt;?" in pages.get(f"/projects/{project.pk}/adjudication/").text
    pages.post(f"/projects/{project.pk}/items/{item.pk}/ruling/", {"action": "read"})
    own("PUT", note, {"text": "Sarcasm <b>?"})
    assert waiting() == []
    assert [row["name"] for row in team.rows("items/?status=noted")] == [item.name]

    submitting.submit(worker.user, claim.assignment.pk, entries(claim), want_next=False)
    own("PUT", note, {"text": "Or irony."})
    assert (waiting(), own("GET", note)) == ([item.name], {"text": "Or irony."})
    rulings.rule(item, ["no"], actor=judge)
    assert waiting() == []
    own("PUT", note, {"text": "I disagree."})
    assert waiting() == [item.name]
    own("PUT", note, {"text": " "})
    assert team.rows("notes/") == []


def test_a_note_needs_an_item_that_its_worker_was_given_and_is_erased_with_them():
    project = make_project(items=2, items_per_hit=1)
    held = claiming.claim(worker := make_worker(project)).items[0]
    api, other = Api(worker.user, f"projects/{project.pk}/"), project.items.exclude(pk=held.pk)
    assert api.send("PUT", f"my-notes/{other.get().handle}/", {"text": "?"}).status_code == 404
    assert api.send("PUT", f"my-notes/{held.handle}/", {"text": "x" * 2001}).status_code == 400
    api("PUT", f"my-notes/{held.handle}/", {"text": "Mine"})
    assert personal_data.held_about(worker.user)["projects"][0]["notes"][0]["text"] == "Mine"
    personal_data.erase(worker.user, actor=None)
    assert not project.notes.exists()
