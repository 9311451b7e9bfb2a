import pytest

from tasks.imports import answer_rows, running
from tasks.models import Upload
from tasks.projects.progress import stored_labels, uploaded_answers
from tests.support.files import exported, send
from tests.support.invariants import check_invariants
from tests.support.making import do_hit, make_project, make_worker, score

FIRST = "item,worker,label\ni0,ann,no\ni0,ann,no\ni1,ann,yes\ni1,bob,yes\n"
CORRECTED = "item,worker,label\ni0,ann,yes\ni1,ann,yes\n"
AFTERWARDS = [("i0", "ann", 0, "yes"), ("i1", "ann", 0, "yes"), ("i1", "bob", 0, "yes")]


def stored(project):
    check_invariants(project)
    return sorted(project.answers.values_list("item__name", "worker__name", "repeat", "value"))


def test_a_corrected_file_replaces_only_the_labels_that_differ():
    project = make_project(items=2)
    send(project, "labels", FIRST)
    score()
    reply = send(project, "labels", CORRECTED, replace=True).json()
    assert (reply["added"]["labels"], reply["replaced"]["labels"]) == (1, 2)
    assert stored(project) == AFTERWARDS
    assert stored_labels(project) == uploaded_answers(project) == 3
    score()
    assert exported(project, "items.csv")[0]["label"] == "yes"
    assert not any(send(project, "labels", CORRECTED, replace=True).json()["added"].values())


def test_what_a_worker_answered_here_is_never_replaced():
    project = make_project(items=1)
    do_hit(make_worker(project, "ann"), "no")
    reply = send(project, "labels", "item,worker,label\ni0,ann,yes\n", replace=True).json()
    assert any("never replaced" in note for note in reply["notes"])
    assert stored(project) == [("i0", "ann", 0, "no"), ("i0", "ann", 1, "yes")]


def test_a_kill_while_replacing_is_finished_later(monkeypatch):
    project = make_project(items=2)
    send(project, "labels", FIRST)

    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):  # noqa: PT012
        patched.setattr(answer_rows, "renumber", die)
        send(project, "labels", CORRECTED, replace=True)
    running.run(Upload.objects.get(status="finishing"))
    assert stored(project) == AFTERWARDS
