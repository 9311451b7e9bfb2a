import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from annoplatform.errors import InputError
from tasks.models import MediaFile
from tasks.projects import media_zips
from tasks.projects.media import find_file, missing_files
from tasks.work import claiming
from tests.support.making import (
    api_client,
    do_hit,
    make_project,
    make_user,
    make_worker,
    signed_in,
)


def picture(shade=0):
    content = io.BytesIO()
    Image.new("L", (4, 4), shade).save(content, "PNG")
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(autouse=True)
def _own_folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


def picture_project(**fields):
    rows = [{"photo": f"{n}.png", "hidden": "2.png"} for n in range(3)]
    project = make_project(items=rows, display=["photo"], items_per_hit=2, **fields)
    media_zips.store_zip(project, zipped({f"photos/{n}.png": picture(n) for n in range(3)}))
    return project, list(project.items.order_by("pk"))


def fetch(client, item, column="photo", **headers):
    url = f"/work/{item.project_id}/items/{item.handle}/media/"
    return client.get(url, {"column": column}, headers=headers)


def test_a_file_reaches_a_worker_only_while_its_item_is_previewed_or_held():
    project, items = picture_project()
    worker = make_worker(project)
    client = signed_in(worker.user)

    def reachable():
        return [fetch(client, item).status_code == 200 for item in items]

    assert reachable() == [True, False, False]
    claiming.claim(worker)
    assert reachable() == [True, True, False]
    assert fetch(client, items[1]).getvalue() == picture(1)
    assert fetch(client, items[1], "hidden").status_code == 404
    do_hit(worker)
    assert reachable()[1] is False


def test_strangers_and_workers_who_have_not_consented_get_no_file():
    project, items = picture_project(consent="Agree?")
    for user in (make_user(), make_worker(make_project()).user, make_worker(project).user):
        assert fetch(signed_in(user), items[0]).status_code == 404
    assert fetch(Client(), items[0]).status_code == 302
    url = f"/projects/{project.pk}/media/{items[2].pk}/?column=photo"
    assert signed_in(project.owner).get(url).getvalue() == picture(2)
    assert signed_in(make_user()).get(url).status_code == 404


def test_part_of_a_file_can_be_asked_for():
    project, items = picture_project()
    client = signed_in(project.owner)
    part = fetch(client, items[0], Range="bytes=1-3")
    assert (part.status_code, part.content) == (206, b"PNG")
    assert fetch(client, items[0], Range="bytes=9999-").status_code == 416


def test_names_are_matched_across_systems_and_never_become_paths(tmp_path):
    names = ["café.png", "same.png", "b/same.png", "gone.png", "https://example.org/a.png"]
    project = make_project(items=[{"photo": name} for name in names])
    packed = ["../../cafe\u0301.png", "a/same.png", "b\\same.png", "__MACOSX/._x.png", "read.me"]
    file = SimpleUploadedFile("media.zip", zipped(dict.fromkeys(packed, picture())))
    reply = api_client(project.owner).post(f"/api/v1/projects/{project.pk}/media/", {"file": file})
    assert reply.json() == {"files": 3, "ignored": ["read.me"]}
    assert [bool(find_file(project, name)) for name in names[:4]] == [True, False, True, False]
    assert [name for _, name in missing_files(project)] == ["same.png", "gone.png"]
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {
        MediaFile.folder(project.pk)
    }
    assert "gone.png" in signed_in(project.owner).get(f"/projects/{project.pk}/media/").text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"not a zip", "not a zip"),
        (zipped({"a.svg": "<svg/>"}), "holds no file"),
        (zipped({"a.png": picture(), "b.png": "<script>"}), "“b.png” is not a picture"),
        (zipped({"a.wav": bytes(2_000_000)}), "unpacks to"),
    ],
    ids=["damaged", "nothing", "disguised", "too large"],
)
def test_a_refused_zip_names_the_cause_and_leaves_nothing(content, cause, monkeypatch):
    monkeypatch.setattr(media_zips, "MAX_ZIP_BYTES", 1_000_000)
    project = make_project()
    with pytest.raises(InputError, match=cause):
        media_zips.store_zip(project, content)
    assert not project.media.exists()
    assert not list(MediaFile.folder(project.pk).iterdir())


def test_a_forgotten_zip_is_pointed_out_until_it_is_uploaded():
    project = make_project(items=[{"photo": "0.png"}], publish=False)
    client, base = signed_in(project.owner), f"/projects/{project.pk}/"

    def signs():
        pages = ("", "setup/", "publish/")
        return ["not been uploaded" in client.get(base + page).text for page in pages]

    assert all(signs())
    media_zips.store_zip(project, zipped({"photos/0.png": picture()}))
    assert not any(signs())
