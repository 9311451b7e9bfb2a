"""Each item's count of places: `taken` by holds and counted answers, out of `wanted`."""

from collections.abc import Collection
from datetime import datetime
from itertools import islice

from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest, Least
from django.utils import timezone

from tasks.models import Answer, Item, Project, Worker
from tasks.models.files import without_staged
from tasks.services import locks

REOPENED = 1.0  # the urgency of an item that has lost a hold or an answer
_URGENT_WINDOW = 200
_BATCH = 5_000

UNSEEN = """
    NOT EXISTS (SELECT 1 FROM tasks_answer a WHERE a.worker_id = %(worker)s AND a.item_id = i.id)
    AND NOT EXISTS (
        SELECT 1 FROM tasks_declined d WHERE d.worker_id = %(worker)s AND d.item_id = i.id)
"""
_RIPE = "(urgent_since IS NULL OR urgent_since <= %(ripe)s)"
# These repeat the partial indexes' conditions word for word, or SQLite would not use them.
_URGENT = f"""
    SELECT id FROM tasks_item i WHERE taken < wanted AND {_RIPE} AND {UNSEEN} AND id IN (
        SELECT id FROM tasks_item WHERE project_id = %(project)s AND taken < wanted AND urgency > 0
        ORDER BY urgency DESC, id LIMIT {_URGENT_WINDOW})
    ORDER BY urgency DESC, id LIMIT %(count)s
"""
_SWEEP = f"""
    SELECT id FROM tasks_item i
    WHERE project_id = %(project)s AND taken < wanted AND id > %(after)s AND {_RIPE} AND {UNSEEN}
    ORDER BY id LIMIT %(count)s
"""


def in_play(project: Project) -> QuerySet[Item]:
    """The items whose quota the settings decide. Some items are known only by uploaded labels."""
    return without_staged(project.items.exclude(data={})).filter(gold__isnull=True, ruling=None)


def hold(
    worker: Worker, count: int, *, ripe: datetime, swept: int = 0, wait: bool = False
) -> list[Item]:
    """Take a place on up to `count` open items that the locked worker has not seen.

    Urgent items fill all but `swept` places, unless they became urgent after `ripe`. The rest go
    in upload order, so those already started fill first. Items that another claim has locked are
    passed over, unless `wait` is set, which is safe only with no other item locked.
    """
    if wait:
        return _take(_select(_SWEEP, worker, count, ripe, lock=" FOR NO KEY UPDATE OF i"))
    skip = " FOR NO KEY UPDATE OF i SKIP LOCKED"
    ids = _select(_URGENT, worker, count - swept, ripe, lock=skip)
    if len(ids) < count and _advance_cursor(worker, ripe):
        ids += _select(_SWEEP, worker, count, ripe, after=worker.cursor, lock=skip)
    if len(set(ids)) < count:
        ids += _select(_SWEEP, worker, count, ripe, lock=skip)
    return _take(list(dict.fromkeys(ids))[:count])


def has_open(worker: Worker) -> bool:
    """Whether any item is left for this worker, now or after a head start."""
    return bool(_select(_SWEEP, worker, 1, timezone.now()))


def _advance_cursor(worker: Worker, ripe: datetime) -> bool:
    """Move up to the first item left for this worker. It reads past no locked item."""
    first = _select(_SWEEP, worker, 1, ripe, after=worker.cursor)
    if first and first[0] - 1 != worker.cursor:
        worker.cursor = first[0] - 1
        Worker.objects.filter(pk=worker.pk).update(cursor=worker.cursor)
    return bool(first)


def _select(
    sql: str, worker: Worker, count: int, ripe: datetime, *, after: int = 0, lock: str = ""
) -> list[int]:
    values = {"project": worker.project_id, "worker": worker.pk, "count": count, "after": after}
    with connection.cursor() as cursor:
        cursor.execute(
            sql + lock if connection.features.has_select_for_update else sql,
            values | {"ripe": connection.ops.adapt_datetimefield_value(ripe)},
        )
        return [row[0] for row in cursor.fetchall()]


def _take(ids: list[int]) -> list[Item]:
    if not ids:
        return []
    marks = ", ".join(["%s"] * len(ids))
    return list(
        Item.objects.raw(
            f"UPDATE tasks_item SET taken = taken + 1 WHERE id IN ({marks}) AND taken < wanted "
            "RETURNING id, handle, data, urgency",
            ids,
        )
    )


def put_back(items: Collection[Item]) -> None:
    """Undo a `hold` of this transaction."""
    Item.objects.filter(pk__in=[item.pk for item in items]).update(taken=F("taken") - 1)


def settle(*, counted: Collection[int], released: Collection[int], other: Collection[int]) -> None:
    """End holds: `counted` got their answer, `released` did not, and `other` were never held."""
    locks.items([*counted, *released, *other])
    changed = {"stale": True, "revision": F("revision") + 1}
    if counted:
        Item.objects.filter(pk__in=counted).update(collected=F("collected") + 1, **changed)
    if other:
        Item.objects.filter(pk__in=other).update(**changed)
    if released:
        Item.objects.filter(pk__in=released).update(
            taken=F("taken") - 1, urgency=Greatest("urgency", REOPENED)
        )


def set_counted(answers: QuerySet[Answer], counted: bool) -> int:
    """Take one locked worker's answers out of their items' quotas, or put them back.

    Doing it twice changes nothing. Returns how many answers changed.
    """
    changing = answers.filter(purpose=Answer.Purpose.WORK, counted=not counted)
    rows = list(changing.order_by("item_id").values_list("pk", "item_id"))
    step = 1 if counted else -1
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH)):
        locks.items(item for _, item in batch).update(
            taken=F("taken") + step,
            collected=F("collected") + step,
            urgency=Greatest("urgency", 0.0 if counted else REOPENED),
        )
        ruled = Item.objects.filter(pk__in=[item for _, item in batch], ruling__isnull=False)
        ruled.update(wanted=Least("wanted", "taken"))
        Answer.objects.filter(pk__in=[answer for answer, _ in batch]).update(counted=counted)
    return len(rows)
