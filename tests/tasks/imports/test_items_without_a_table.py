import io
import zipfile

import pytest
from django.urls import reverse
from PIL import Image

from tasks.models import MediaFile
from tasks.setup import lifecycle
from tasks.work import claiming
from tasks.work.assignments import shown_item
from tests.support.files import send
from tests.support.invariants import check_invariants
from tests.support.making import Api, make_project, make_worker, signed_in


def picture(colour):
    file = io.BytesIO()
    Image.new("RGB", (2, 2), colour).save(file, "PNG")
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def on_disk(project):
    return len(list(MediaFile.folder(project.pk).iterdir()))


@pytest.fixture(autouse=True)
def own_media_folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


@pytest.mark.parametrize("kind", ["choice", "image-grid"])
def test_each_file_of_a_zip_is_an_item_that_a_worker_can_open(kind):
    project = make_project(items=0, kind=kind)
    files = {"day 1/my cat.png": picture("red"), "notes.txt": "", "__MACOSX/._my cat.png": ""}
    reply = send(project, "items", zipped(files)).json()
    assert (reply["added"]["items"], reply["warnings"]) == (1, [])
    assert "'notes.txt'" in reply["notes"][1]
    assert send(project, "items", zipped(files)).json()["added"]["items"] == 0
    project.refresh_from_db()
    lifecycle.publish(project, actor=project.owner)
    worker = make_worker(project)
    [item] = claiming.claim(worker).items
    assert (item.name, item.data) == ("day 1/my cat.png", {"image": "day 1/my cat.png"})
    assert shown_item(project, item)["view"]["media"] == {"image": "image"}
    address = reverse("work-media", args=[project.pk, item.handle], query={"column": "image"})
    assert b"".join(signed_in(worker.user).get(address).streaming_content) == picture("red")


def test_a_sentence_that_ends_in_a_file_name_stays_text():
    project = make_project(items=[{"id": "a", "text": "Look at my cat.png"}])
    assert "media" not in shown_item(project, project.items.get())["view"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"b.png": picture("blue"), "c.png": "words"}, "“c.png” is not a picture"),
        ({"a.png": picture("blue")}, "another file named “a.png”"),
        ({"b.png": picture("blue"), "items.csv": "image\nb.png"}, "holds 'items.csv'"),
        ({"b.wav": "RIFF"}, "set up for pictures"),
    ],
)
def test_a_refused_zip_changes_nothing(files, cause):
    project = make_project(items=0, kind="image-grid")
    send(project, "items", zipped({"a.png": picture("red")}))
    assert cause in send(project, "items", zipped(files)).json()["error"]["message"]
    assert (project.items.count(), project.media.count(), on_disk(project)) == (1, 1, 1)


def test_taking_a_zip_back_deletes_the_files_that_no_other_item_names():
    project = make_project(items=0)
    files = {"x/a.png": picture("red"), "x/b.png": picture("blue")}
    first = send(project, "items", zipped(files)).json()["id"]
    second = send(project, "items", "id,image\nother,b.png\n").json()["id"]
    Api(project.owner)("DELETE", f"/uploads/{first}/")
    assert ([file.name for file in project.media.all()], on_disk(project)) == (["x/b.png"], 1)
    Api(project.owner)("DELETE", f"/uploads/{second}/")
    assert (project.media.count(), on_disk(project)) == (0, 0)


def add(project, *items, **options):
    address = f"projects/{project.pk}/items/"
    return Api(project.owner).send("POST", address, {"items": items}, **options)


def test_items_sent_as_json_are_open_at_once_and_added_once():
    project = make_project(items=1)
    items = {"id": 7, "text": "naïve 北京"}, {"id": "007", "text": 0, "gold": "yes"}
    reply = add(project, *items, headers={"Idempotency-Key": "k"})
    assert reply.status_code == 201
    assert reply.json()["added"] == {"items": 2, "labels": 0, "workers": 0, "gold": 1}
    assert not any(add(project, *items).json()["added"].values())
    assert list(project.items.order_by("pk").values_list("name", "data", "gold", "wanted"))[1:] == [
        ("7", {"text": "naïve 北京"}, None, 3),
        ("007", {"text": "0"}, ["yes"], 0),
    ]
    assert "7" in [item.name for item in claiming.claim(make_worker(project)).items]
    check_invariants(project)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"id": "i0", "text": "other"}, "items[1]: the project already has an item 'i0'"),
        ({"text": "nameless"}, "items[1]: the id is empty"),
        ({"id": "b", "text": "x", "gold": "maybe"}, "items[1]: gold: 'maybe'"),
        ("words", "Expected a dictionary"),
    ],
)
def test_one_bad_item_refuses_the_call(bad, cause):
    project = make_project(items=1)
    reply = add(project, {"id": "a", "text": "fine"}, bad)
    assert (reply.status_code, project.items.count(), project.uploads.count()) == (400, 1, 0)
    assert cause in reply.json()["error"]["message"]
