import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tasks.models import Project, Upload
from tasks.projects import answer_columns
from tests.support.files import send
from tests.support.making import make_project, make_user, signed_in


class Preview:
    """Sends back what a browser would: the page's hidden fields, and its ticks."""

    def __init__(self, project, content, text):
        self.client, file = signed_in(project.owner), SimpleUploadedFile("f.csv", text.encode())
        body = {"content": content, "file": file}
        self.address = self.client.post(f"/projects/{project.pk}/upload/", body).url
        self.page = self.client.get(self.address)

    @property
    def ticked(self):
        return re.findall(r'name="display" value="(.*?)"[^>]* checked', self.page.text)

    def press(self, action, **fields):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', self.page.text))
        body = hidden | {"display": self.ticked, "action": action} | fields
        self.page = self.client.post(self.address, body)


def test_an_unticked_column_stays_so_however_the_file_is_read_again():
    project = make_project(items=0)
    preview = Preview(project, "items", "id,text,Lösung\na,Fine,yes\nb,Poor,no\n")
    assert "&#x27;Lösung&#x27;, which looks like the answer" in preview.page.text
    preview.press("refresh", display=["text"], item_column="id")
    assert "looks like the answer" not in preview.page.text
    for reading in (
        {"encoding": "cp1252"},
        {"encoding": "unknown"},
        {"label_column": "Lösung"},
        {},
    ):
        preview.press("refresh", **reading)
        assert set(preview.ticked) <= {"text"}, reading
    preview.press("import", display=[])
    assert "Tick at least one column" in preview.page.text
    preview.press("import", display=["text"])
    assert Project.objects.get().shown_columns == ["text"]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"x": "YES"}, "holds the answers"),
        ({"x": "yes", "gold": "yes"}, "agrees with the known answers"),
        ({"Ground truth": "1"}, "its name"),
        ({"image": "no/1.png"}, "folders named like the classes"),
        ({"answer": "A chatbot's long reply, which workers are to judge."}, None),
    ],
)
def test_a_column_that_looks_like_the_answer_is_warned_of(cells, reason):
    project = make_project(items=[{"id": str(n), "text": f"t{n}", **cells} for n in range(3)])
    assert [reason in each for each in answer_columns.warnings(project)] == [True] * bool(reason)


def test_a_later_upload_is_scanned_for_personal_data_in_what_workers_see():
    project = make_project(items=1, display=["text"])
    text = "id,text,from\na,Fine,ann@example.org\nb,Write to bo@example.org,\n"
    warning = "personal data (email address) in 1 item"
    assert warning in Preview(project, "items", text).page.text
    assert warning in send(project, "items", text).json()["warnings"][0]


def test_gold_is_overwritten_only_once_the_page_has_said_so():
    project = make_project(items=2)
    preview = Preview(project, "gold", "item,label\ni0,no\ni1,no\n")
    send(project, "gold", "item,label\ni0,yes\n")
    preview.press("import")
    assert "Changes the known answer of 1 item" in preview.page.text
    assert project.items.get(name="i0").gold == ["yes"]
    preview.press("import")
    assert project.items.get(name="i0").gold == ["no"]
    assert "'i0' from 'yes' to 'no'" in Upload.objects.earliest("pk").notes[0]


def test_the_preview_offers_to_replace_labels_that_differ():
    project = make_project(items=2)
    send(project, "labels", "item,worker,label\ni0,ann,no\ni1,ann,no\n")
    preview = Preview(project, "labels", "item,worker,label\ni0,ann,yes\ni1,ann,no\n")
    assert "Replace 1 label<" in preview.page.text
    preview.press("import", replace="true")
    assert sorted(project.answers.values_list("value", flat=True)) == ["no", "yes"]


def test_sending_the_pages_twice_makes_one_project():
    client, address = signed_in(make_user()), "/projects/from-results/"
    once = re.search(r'name="once" value="(\w+)"', client.get(address).text)[1]

    def choose(label):
        file = SimpleUploadedFile("r.csv", f"item,worker,label\n1,ann,{label}\n".encode())
        return client.post(address, {"once": once, "file": file}).url

    for _ in range(2):
        client.post(choose("cat"), {"action": "import"})
    assert (Project.objects.count(), Upload.objects.count()) == (1, 1)
    other = choose("dog")
    assert other != choose("cat")
    client.post(other, {"action": "cancel"})
    assert client.get(choose("dog")).status_code == 200
