"""Sending the deliveries that are due, and trying again later those that fail.

Each webhook has a thread of its own, which no job waits for. While it waits for its receiver it
holds no lock and no database connection.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from http import HTTPStatus

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from tasks.db import bulk, locks
from tasks.models import Delivery, Webhook
from tasks.pipelines import sending

Status = Delivery.Status
# The waits between attempts. After the last, a delivery has failed for good.
WAITS = tuple(
    timedelta(seconds=each) for each in (5, 30, 300, 1_800, 7_200, 18_000, 36_000, 86_400)
)
KEPT = timedelta(days=30)
_TERM = timedelta(minutes=1)  # after which the sender of a delivery is taken to have died

logger = logging.getLogger(__name__)
_connections = threading.Semaphore(2)


def deliver_due() -> list[threading.Thread]:
    """The periodic job. Returns the threads that it has started."""
    idle = _idle().filter(pk__in=_due().values("webhook")).values_list("pk", flat=True)
    threads = [
        threading.Thread(target=_deliver_all, args=(pk,), daemon=True)
        for pk in list(idle)
        if _idle().filter(pk=pk).update(sending_until=timezone.now() + _TERM)
    ]
    for thread in threads:
        thread.start()
    return threads


def forget_old() -> None:
    """The periodic job."""
    old = Delivery.objects.filter(created_at__lt=timezone.now() - KEPT)
    while ids := list(old.values_list("pk", flat=True)[: bulk.BATCH]):
        with bulk.short_write():
            bulk.delete(Delivery, ids)


def _idle() -> QuerySet[Webhook]:
    allowed = Webhook.objects.filter(
        active=True, project__deleted_at=None, project__suspended=False
    )
    return allowed.filter(_has_come("sending_until", _TERM))


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(_has_come("next_attempt_at", WAITS[-1]), status=Status.PENDING)


def _has_come(field: str, longest: timedelta) -> Q:
    """A time further off than any wait dates from before the clock was set back."""
    now = timezone.now()
    return Q((f"{field}__lte", now)) | Q((f"{field}__gt", now + 2 * longest))


def _deliver_all(webhook_id: int) -> None:
    try:
        while delivery := _next(webhook_id):
            _record(delivery, sending.send(delivery))
    except Exception:
        logger.exception("The deliveries to webhook %s stopped, and will be resumed.", webhook_id)


@contextmanager
def _briefly_connected() -> Iterator[None]:
    with _connections:
        try:
            with locks.transaction():
                yield
        finally:
            connection.close()


@_briefly_connected()
def _next(webhook_id: int) -> Delivery | None:
    """Its attempt is counted beforehand, as a process that is killed cannot count."""
    due = _due().filter(webhook=webhook_id).select_related("webhook")
    delivery, now = due.order_by("next_attempt_at", "pk").first(), timezone.now()
    Webhook.objects.filter(pk=webhook_id).update(sending_until=now + _TERM if delivery else now)
    if delivery:
        delivery.attempts += 1
        due.filter(pk=delivery.pk).update(
            attempts=delivery.attempts, attempted_at=now, next_attempt_at=now + _TERM
        )
    return delivery


@_briefly_connected()
def _record(delivery: Delivery, outcome: sending.Outcome) -> None:
    if outcome.status == HTTPStatus.GONE:
        Webhook.objects.filter(pk=delivery.webhook_id).update(active=False)
    row = Delivery.objects.filter(pk=delivery.pk)
    row.update(outcome=outcome.text, reply_status=outcome.status)
    if outcome.succeeded:
        _end(row, Status.DELIVERED)
    elif outcome.status == HTTPStatus.GONE:
        waiting = delivery.webhook.deliveries.filter(status=Status.PENDING)
        waiting.filter(attempts=0).update(outcome="Not sent, as the receiver had answered 410.")
        _end(waiting, Status.FAILED)
    elif delivery.attempts > len(WAITS):
        _end(row, Status.FAILED)
    else:
        row.update(next_attempt_at=timezone.now() + WAITS[delivery.attempts - 1])


def _end(deliveries: QuerySet[Delivery], status: str) -> None:
    deliveries.update(status=status, next_attempt_at=None, body="")
