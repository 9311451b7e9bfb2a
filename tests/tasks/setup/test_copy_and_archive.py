import shutil
from unittest.mock import Mock

import pytest

from annoplatform.kinds.samples import sample_of
from tasks import jobs
from tasks.admission import qualifications
from tasks.db import bulk
from tasks.errors import Conflict
from tasks.models import Project, Setback
from tasks.projects import bulk_changes, media_zips
from tasks.setup import copying, deleting, lifecycle
from tasks.work import claiming, submitting
from tests.support.invariants import check_invariants
from tests.support.making import Api, do_hit, entries, make_project, make_worker, signed_in
from tests.support.paying import confirmation

ROWS = [{"id": f"i{n}", "text": f"text {n}", "answer": "x", "gold": ""} for n in range(7)]
ROWS[0]["gold"] = "no"


def test_a_copy_has_the_settings_and_none_of_the_work():
    project = make_project(items=ROWS, display=["text"], budget=50, labels_per_item=2, gold_rate=0)
    do_hit(make_worker(project))
    good = qualifications.named(project.owner, "good")
    qualifications.set_admission(project, actor=project.owner, required=[good], block_list=["bo"])
    api = Api(project.owner, f"projects/{project.pk}/")
    reply = api.send("POST", "copy/")
    assert reply.status_code == 201
    original, made = api("GET"), reply.json()
    assert {name for name in made if made[name] != original[name]} == {
        *("id", "name", "status", "link", "created_at", "columns", "labels")
    }
    assert (made["name"], made["status"]) == ("Copy of Test", "draft")
    made = Project.objects.get(pk=made["id"])
    assert qualifications.admission_of(made) == qualifications.admission_of(project)
    assert (made.owner, made.items.count(), made.workers.count()) == (project.owner, 0, 0)


def test_items_gold_and_media_follow_in_batches_and_outlive_the_original(monkeypatch):
    project = make_project(items=ROWS, reward=0, labels_per_item=2, gold_rate=0)
    media_zips.store_zip(project, sample_of("image-grid").media_zip())
    do_hit(make_worker(project))
    monkeypatch.setattr(bulk_changes, "REQUEST_SECONDS", 0)
    monkeypatch.setattr(bulk, "BATCH", 6)
    made = copying.copy(project, actor=project.owner, items=True)
    page = signed_in(project.owner).get(f"/projects/{made.pk}/setup/").text
    assert "Copying the items" in page
    with pytest.raises(Conflict, match="being copied"):
        deleting.delete(project, actor=project.owner)
    api = Api(project.owner, f"projects/{made.pk}/")
    assert api.send("PATCH", "", {"choices": ["x", "y"]}).status_code == 409
    page = signed_in(project.owner).post(
        f"/projects/{made.pk}/setup/manage/", {"name": "Third", "items": "on"}
    )
    assert "still arriving" in page.context["form"].non_field_errors()[0]

    bulk_changes.advance(project.pk)
    [change] = Api(project.owner).rows(f"/projects/{made.pk}/changes/")
    assert (change["finished"], change["done"]) == (True, change["total"])
    fields = "name", "data", "gold"
    assert list(made.items.order_by("pk").values_list(*fields)) == list(
        project.items.order_by("pk").values_list(*fields)
    )
    files = {file.name: file.path.read_bytes() for file in project.media.all()}
    deleting.delete(project, actor=project.owner)
    bulk_changes.advance(project.pk)
    assert {file.name: file.path.read_bytes() for file in made.media.all()} == files
    lifecycle.publish(made, actor=made.owner)
    assert do_hit(make_worker(made)).n_answered == 6
    check_invariants(Project.objects.get(pk=made.pk))


def test_a_copy_that_fails_says_so_and_goes_on_later_even_past_a_lost_file(monkeypatch):
    project = make_project(items=ROWS)
    media_zips.store_zip(project, sample_of("image-grid").media_zip())
    project.media.earliest("pk").path.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", Mock(side_effect=OSError("No space left on device")))
        patch.setattr(bulk_changes.logger, "handlers", [])
        reply = Api(project.owner)("POST", f"/projects/{project.pk}/copy/", {"items": True})
        jobs.JOBS["bulk-changes"].function()
    made, api = Project.objects.get(pk=reply["id"]), Api(project.owner, f"projects/{reply['id']}/")
    assert api.rows("changes/")[0]["trouble"].startswith("It has stalled")
    assert "It has stalled" in signed_in(project.owner).get(f"/projects/{made.pk}/setup/").text

    Setback.objects.update(retry_at=made.created_at)
    jobs.JOBS["bulk-changes"].function()
    assert [(row["finished"], row["trouble"]) for row in api.rows("changes/")] == [(True, "")]
    assert (made.items.count(), made.media.count()) == (7, project.media.count() - 1)


def test_archiving_closes_a_project_and_lets_held_hits_finish():
    project = make_project(name="Old work")
    worker, client = make_worker(project), signed_in(project.owner)
    held, api = claiming.claim(worker), Api(project.owner, f"projects/{project.pk}/")
    first = api("POST", "archive/")
    assert (first["status"], api("POST", "archive/")) == ("closed", first)
    submitting.submit(worker.user, held.assignment.pk, entries(held))
    assert project.answers.count() == 10
    assert "Old work" not in client.get("/").text
    assert "Old work" in client.get("/?archived=1").text
    assert len(api.rows("/projects/")) == 1

    back = api("DELETE", "archive/")
    assert (back["status"], back["archived_at"]) == ("closed", None)
    asked = client.post(f"/projects/{project.pk}/archive/")
    assert asked.context["question"].facts == [("Still owed to workers", "$0.10")]
    client.post(asked.request["PATH_INFO"], confirmation(asked))
    assert api("GET")["archived_at"]
    assert api("POST", "publish/")["archived_at"] is None
