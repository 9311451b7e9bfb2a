"""A worker's note on an item, for whoever rules on it."""

from django.db.models import F, QuerySet
from django.utils import timezone

from tasks.db import audit_log, locks
from tasks.db.validation import clean_text, longest
from tasks.models import Item, Note, Project, User, Worker
from tasks.work import own_answers


def read(worker: Worker, handle: int) -> str:
    note = worker.notes.filter(item=_item_id(worker, handle)).first()
    return note.text if note else ""


@locks.transaction()
def write(worker: Worker, handle: int, text: str) -> str:
    """Replace their note on an item that they hold or have answered. No text takes it back."""
    worker = locks.worker(worker.pk)
    item_id = _item_id(worker, handle)
    text = clean_text(text, "text", most=longest(Note, "text"), required=False)
    own = worker.notes.filter(item=item_id)
    if not text:
        own.delete()
    elif not own.filter(text=text).exists():
        new = {"project": worker.project, "text": text, "written_at": timezone.now(), "read": False}
        worker.notes.update_or_create(item_id=item_id, defaults=new)
    return text


def _item_id(worker: Worker, handle: int) -> int:
    if refusal := own_answers.shut_out(worker):
        raise refusal
    for slots in worker.assignments.submittable().values_list("slots", flat=True):
        for slot in slots:
            if slot["handle"] == handle:
                return slot["item"]
    return own_answers.of(worker).values_list("item", flat=True).get(item__handle=handle)


def waiting(project: Project) -> QuerySet[Note]:
    """Those not marked as read, and not answered by a ruling made since."""
    unread = project.notes.filter(Item.is_current("item__"), read=False)
    return unread.exclude(item__ruling__created_at__gte=F("written_at"))


@locks.transaction()
def mark_read(item: Item, *, actor: User) -> None:
    locks.items([item.pk])
    if item.notes.filter(read=False).update(read=True):
        audit_log.record(actor, "read notes", f"item {item.pk}", project=item.project)
