"""Finding and laying out what a worker sees in "My answers". Gold looks like all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q

from tasks.db.searching import cells_containing, containing
from tasks.models import Answer, Item, Project, Worker
from tasks.projects import class_rewriting
from tasks.revising import corrections
from tasks.work import own_answers
from tasks.work.assignments import shown_item


@dataclass(frozen=True)
class Version:
    value: Any
    text: str
    made_at: datetime


@dataclass(frozen=True)
class OwnAnswer:
    item: dict[str, Any]  # as a HIT shows it
    item_text: str
    versions: list[Version]  # the first as it was given
    note: str
    locked: str  # why it cannot be corrected, if so

    @property
    def latest(self) -> Version:
        return self.versions[-1]

    @property
    def corrections(self) -> int:
        return len(self.versions) - 1


def find(worker: Worker, search: str = "", label: str = "") -> Sequence[int]:
    """The ids of the answers, the newest HIT's first. Only what the worker sees is searched."""
    if refusal := own_answers.refusal(worker):
        raise refusal
    answers = own_answers.of(worker)
    if (label or search) and worker.project.old_classes_up_to:
        class_rewriting.catch_up(worker.project, list(answers.values_list("item", flat=True)))
    if label:
        answers = answers.filter(latest_labels=[label])
    if not search:
        return answers.values_list("pk", flat=True)  # type: ignore[return-value]
    noted = Exists(worker.notes.filter(containing(search, "text"), item=OuterRef("item")))
    # The database narrows them down by whole rows, in which a hidden column could match too.
    likely = cells_containing(search, "item__data", ()) | cells_containing(
        search, "latest_value", ()
    )
    rows = answers.annotate(noted=noted).filter(likely | Q(noted=True)).select_related("item")
    project, wanted = worker.project, search.casefold()
    return [
        row.pk
        for row in rows.iterator(1_000)
        if row.noted or wanted in _seen(project, row).casefold()
    ]


def laid_out(worker: Worker, ids: Sequence[int]) -> list[OwnAnswer]:
    found = worker.answers.select_related("item", "assignment").prefetch_related("revisions")
    answers = {
        each.pk: each for each in class_rewriting.shown(worker.project, found.filter(pk__in=ids))
    }
    items = [answer.item_id for answer in answers.values()]
    notes = dict(worker.notes.filter(item__in=items).values_list("item", "text"))
    return [
        OwnAnswer(
            shown_item(worker.project, answer.item),
            _item_text(worker.project, answer.item),
            _versions(worker.project, answer),
            notes.get(answer.item_id, ""),
            str(corrections.obstacle(worker, answer) or ""),
        )
        for answer in filter(None, map(answers.get, ids))
    ]


def one(worker: Worker, handle: int) -> OwnAnswer:
    if refusal := own_answers.refusal(worker):
        raise refusal
    return laid_out(worker, [own_answers.of(worker).get(item__handle=handle).pk])[0]


def _versions(project: Project, answer: Answer) -> list[Version]:
    task, row = project.task, answer.item.data
    revisions = sorted(answer.revisions.all(), key=lambda each: each.number)
    first, later = revisions[0] if revisions else answer, revisions[1:]
    # The HIT's time, since an answer's own would give away the order in which they were stored.
    given_at = (answer.assignment and answer.assignment.finished_at) or answer.created_at
    return [
        Version(each.value, own_answers.in_words(task, row, each.value, each.labels), made_at)
        for each, made_at in [(first, given_at), *((each, each.created_at) for each in later)]
    ]


def _item_text(project: Project, item: Item) -> str:
    columns = dict.fromkeys([*project.task.columns_read(item.data), *project.shown_columns])
    media = shown_item(project, item)["view"].get("media", {})  # a file's name can hint at gold
    return " · ".join(filter(None, (item.data.get(name) for name in columns if name not in media)))


def _seen(project: Project, answer: Any) -> str:
    row = answer.item.data
    words = own_answers.in_words(project.task, row, answer.latest_value, answer.latest_labels)
    return f"{_item_text(project, answer.item)}\n{words}"
