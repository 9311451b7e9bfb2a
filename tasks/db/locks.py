"""Transactions and row locks. No other module takes a lock.

A transaction may wait for a row only if the row comes after all that it holds: by its table's
place in `ORDER`, and within a table by id. So no two can wait for each other's locks.
Passing over locked rows, with `wait=False`, is always safe.

Unique indexes and foreign keys make their own waits, outside this order. So a transaction sets a
unique value, such as an invitee's name or a worker's account, for only one person.

An UPDATE locks rows too, in whatever order it finds them, so one of several rows needs them
locked here first. A broken order is logged as an error, and fails any test in which it happens.
SQLite has one writer at a time and so takes no row locks, but the order is checked there too.
"""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet
from django.db.transaction import atomic

from tasks.db import prepared
from tasks.db.prepared import Row
from tasks.models import Assignment, BudgetUse, Item, ItemScore, Project, ScoreState, User, Worker
from tasks.models.items import ItemQuerySet

ORDER: tuple[type[Model], ...] = (
    Project,
    Worker,
    Assignment,
    Item,
    ItemScore,
    ScoreState,
    BudgetUse,
)

logger = logging.getLogger(__name__)


@dataclass
class Transaction:
    held: dict[type[Model], set[int]] = field(default_factory=dict)
    last: tuple[int, int] = (-1, 0)  # of the rows held, the last in the order: (table, id)
    afterwards: list[Callable[[], object]] = field(default_factory=list)


current: ContextVar[Transaction | None] = ContextVar("transaction", default=None)
# Entered while a transaction holds up every other project. A job's process limits that time.
while_all_wait: Callable[[], AbstractContextManager[None]] = nullcontext


@contextmanager
def transaction() -> Iterator[None]:
    """Django's `atomic`, in which locks may be taken. It nests, and can decorate a function."""
    outer = current.get()
    own = outer or Transaction()
    token = current.set(own)
    try:
        blocks_all = outer is None and connection.vendor == "sqlite"
        with atomic(), while_all_wait() if blocks_all else nullcontext():
            yield
    finally:
        current.reset(token)
    for action in () if outer else own.afterwards:
        action()


def afterwards(action: Callable[[], object]) -> None:
    """Do something once this transaction has committed, and its locks are given up."""
    _open().afterwards.append(action)


def _open() -> Transaction:
    if found := current.get():
        return found
    raise RuntimeError("A lock lasts only as long as its transaction: use locks.transaction().")


def note(model: type[Model], row_ids: Iterable[int], *, wait: bool = True) -> None:
    """Record that these rows are locked, and check that their turn had not passed."""
    own, table = _open(), ORDER.index(model)
    if not (new := set(row_ids).difference(own.held.get(model, ()))):
        return
    if wait and (table, min(new)) < own.last:
        rows = model.__name__, min(new), ORDER[own.last[0]].__name__, own.last[1]
        logger.error("Locked out of order: %s %s after %s %s.", *rows, stack_info=True)
    own.held.setdefault(model, set()).update(new)
    own.last = max(own.last, (table, max(new)))


def ids(query: QuerySet[Any], *, wait: bool = True, limit: int | None = None) -> list[int]:
    """Lock the query's rows, and return their ids."""
    _open()
    locking = query.select_for_update(no_key=True, of=["self"], skip_locked=not wait)
    found = list((locking.order_by("pk") if wait else locking).values_list("pk", flat=True)[:limit])
    note(query.model, found, wait=wait)
    return found


def rows(query: QuerySet[Row], *, wait: bool = True) -> QuerySet[Row]:
    """Lock the query's rows, and return a query for just those."""
    return query.model._default_manager.filter(pk__in=ids(query, wait=wait))


def items(item_ids: Iterable[int]) -> ItemQuerySet:
    chosen = Item.objects.filter(pk__in=list(item_ids))
    ids(chosen)
    return chosen


def one(model: type[Row], pk: int) -> Row:
    """Lock a row, and read it. A project that was deleted during the wait does not exist."""
    table, key = model._meta.db_table, model._meta.pk.column
    sql = f"SELECT {prepared.columns(model)} FROM {table} WHERE {key} = %s FOR NO KEY UPDATE"
    row = _locked(model, prepared.run(sql, [pk]))
    if isinstance(row, Project) and row.deleted_at:
        raise Project.DoesNotExist
    return row


def worker(pk: int) -> Worker:
    """Lock one worker, and read their project with them. This guards their open HIT too."""
    return _worker("tasks_worker.id = %s", pk)


def holder(user: User, assignment_id: int) -> Worker:
    """The same for an assignment's worker, who must be this user."""
    held_by = "SELECT worker_id FROM tasks_assignment WHERE id = %s"
    return _worker(f"user_id = %s AND tasks_worker.id = ({held_by})", user.pk, assignment_id)


def _worker(condition: str, *values: int) -> Worker:
    found = prepared.run(
        f"SELECT {prepared.columns(Worker)}, {prepared.columns(Project)}{prepared.BY_INDEX} "
        f"FROM tasks_worker JOIN tasks_project ON tasks_project.id = project_id WHERE {condition} "
        "FOR NO KEY UPDATE OF tasks_worker",
        values,
    )
    locked = _locked(Worker, found)
    locked.project = prepared.read(Project, found[0], after=Worker)
    # The statement's view of the project dates from before its wait.
    if locked.class_version > locked.project.class_version:
        locked.project.refresh_from_db()
    return locked


def _locked(model: type[Row], found: list[Any]) -> Row:
    note(model, [row[0] for row in found])  # every table's first column is its id
    if not found:
        raise model.DoesNotExist  # type: ignore[attr-defined]
    return prepared.read(model, found[0])


def link_caps(project_id: int) -> None:
    """Take turns at counting against an open link's caps."""
    ids(ScoreState.objects.filter(project=project_id))


def free_items(sql: str, values: prepared.Values) -> list[int]:
    """Lock the items that `SELECT id FROM tasks_item i …` finds, passing over locked ones."""
    found = [row[0] for row in prepared.run(f"{sql} FOR NO KEY UPDATE OF i SKIP LOCKED", values)]
    note(Item, found, wait=False)
    return found


def items_subquery(item_ids: Collection[int]) -> str:
    """SQL that locks the items inside an UPDATE, which saves a round trip. It takes their ids."""
    note(Item, item_ids)
    marks = prepared.marks(item_ids)
    return f"SELECT id FROM tasks_item WHERE id IN ({marks}) ORDER BY id FOR NO KEY UPDATE"
