"""A corrected file of items, and the preview of its differences."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.files import exported, send
from tests.support.invariants import check_invariants
from tests.support.item_changes import api_of, item_named, withdraw
from tests.support.making import do_hit, make_project, make_worker, signed_in

CORRECTED = "id,text,gold\ni0,text zero,\ni1,text one,no\ni2,text 2,\ni9,new,\n"


def answered_once():
    """Of its four items, a worker has seen the first."""
    project = make_project(items=4, items_per_hit=1, gold_rate=0)
    do_hit(make_worker(project))
    return project


def texts(project):
    return {row["item"]: row["text"] for row in exported(project, "items.csv")}


def test_a_file_corrects_items_only_when_it_is_meant_to_and_only_once():
    project = answered_once()
    before, seen, unseen = texts(project), item_named(project, "i0"), item_named(project, "i1")
    assert "already has an item" in send(project, "items", CORRECTED).json()["error"]["message"]
    assert send(project, "items", CORRECTED + "i3,,\n", replace=True).status_code == 400
    assert texts(project) == before

    upload = send(project, "items", CORRECTED, replace=True).json()
    assert (upload["added"]["items"], upload["replaced"]["items"]) == (1, 2)
    assert texts(project) == before | {"i0": "text zero", "i1": "text one", "i9": "new"}
    assert list(project.items.withdrawn()) == [seen] == [project.answers.get().item]
    assert (item_named(project, "i1"), item_named(project, "i1").gold) == (unseen, ["no"])
    assert send(project, "items", CORRECTED, replace=True).json()["replaced"]["items"] == 0
    assert project.items.count() == 6
    check_invariants(project)


def test_the_preview_shows_the_differences_before_anything_changes():
    project = answered_once()
    client, file = signed_in(project.owner), SimpleUploadedFile("a.csv", CORRECTED.encode())
    address = client.post(f"/projects/{project.pk}/upload/", {"content": "items", "file": file}).url
    assert "2 rows differ" in client.get(address).text
    page = client.post(address, {"replace": "true"})
    for words in ("text <del>0</del>", "text <ins>zero</ins>", "The scores lose 1 answer"):
        assert words in page.text
    form = {"replace": "true", "action": "import"}
    assert "Nothing was imported yet" in client.post(address, form).text
    assert not project.items.withdrawn().exists()
    done = client.post(address, form | {"at_stake": page.context["at_stake"]}, follow=True)
    assert "Corrected 2 items." in done.text


def test_items_sent_as_json_correct_too_and_a_withdrawn_id_is_announced():
    project = answered_once()
    withdraw(project, "i3")
    items = [{"id": "i0", "text": "mended", "gold": "yes"}, {"id": "i3", "text": "again"}]
    upload = api_of(project)("POST", "items/", {"items": items, "replace": True})
    assert "the id of 1 withdrawn item" in upload["warnings"][0]
    assert (texts(project)["i0"], texts(project)["i3"]) == ("mended", "again")
    assert item_named(project, "i0").gold == ["yes"]
    assert project.answers.get().item.gold is None


def test_a_json_item_keeps_the_columns_that_it_leaves_out():
    project = make_project(items=[{"id": name, "text": "old", "note": "old"} for name in "abc"])
    items = [{"id": "a", "text": "new"}, {"id": "b", "note": ""}, {"id": "c", "gold": "no"}]
    api_of(project)("POST", "items/", {"items": items, "replace": True})
    rows = [item_named(project, name).data for name in "abc"]
    assert [(row["text"], row["note"]) for row in rows] == [
        ("new", "old"),
        ("old", ""),
        ("old", "old"),
    ]


def test_json_items_may_fill_the_largest_body():
    project = make_project(items=0)
    body = '{"items": [{"id": "a", "text": "x"}]}'.ljust(4 * 2**20)
    assert api_of(project)("POST", "items/", body)["added"]["items"] == 1


def test_a_file_of_labels_is_told_of_a_withdrawn_id():
    project, labels = make_project(items=0), "item,worker,label\na,ann,yes\nb,ann,no\n"
    send(project, "labels", labels)
    withdraw(project, "a")
    assert (
        "'a' is withdrawn" in send(project, "gold", "item,label\na,no\n").json()["error"]["message"]
    )
    assert "1 withdrawn item" in send(project, "labels", labels).json()["warnings"][0]
