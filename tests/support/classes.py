"""Changing a project's classes, at once or a batch at a time."""

import csv
import io

from annoplatform.kinds.class_map import ClassMap
from tasks.classes import changing
from tasks.db import locks
from tasks.exports.catalogue import Choices, export
from tasks.projects import bulk_changes


def change(project, **edits):
    project.refresh_from_db()
    return changing.begin(project, ClassMap.of(project.task.listed, **edits), actor=project.owner)


def step(project, times=1):
    for _ in range(times):
        with locks.transaction():
            bulk_changes._next_batch(project.pk)
    project.refresh_from_db()


def half_changed(project, monkeypatch, **edits):
    """Leave a change under way, with the last two items rewritten and the others not."""
    monkeypatch.setattr(bulk_changes, "REQUEST_SECONDS", 0)
    monkeypatch.setattr(changing, "BATCH", 2 if project.task.takes_one_class else 16)
    change(project, **edits)
    step(project, 2)
    assert changing.under_way(project.pk)


def finish(project):
    bulk_changes.advance(project.pk)
    project.refresh_from_db()


def file_of(project, name):
    project.refresh_from_db()
    return b"".join(export(project, name, Choices())[0]).decode("utf-8-sig")


def table(project, name):
    return list(csv.DictReader(io.StringIO(file_of(project, name))))


def stored(project):
    """Each answer's value and labels, oldest first."""
    return list(project.answers.order_by("pk").values_list("value", "labels"))
