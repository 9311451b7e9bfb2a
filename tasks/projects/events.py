"""Noting an event for a project's webhooks. A job sends it once its transaction has committed."""

import json
from collections.abc import Iterable
from enum import Enum, auto
from typing import Any

from django.dispatch import Signal
from django.utils import timezone

from tasks.models import Delivery, Webhook, Worker
from tasks.projects.pseudonyms import pseudonym

looking = Signal()  # answered by pipelines/announcing.py, which lies above those who send it


class Occasion(Enum):
    """Why a project is looked at, to see whether it is finished or blocked."""

    JOB = auto()
    MANAGING = auto()  # a manager's change is about to be made
    ROUTINE = auto()  # a change that may come every second, and must not wait for a slow look
    JOINING = auto()  # the same, but it cannot reopen the project


def look(project_id: int, occasion: Occasion) -> None:
    """Note that the project is finished or blocked, before something ends that.

    A failure is logged, and stops no change. Only `JOINING` may come with locks held.
    """
    looking.send_robust(None, project_id=project_id, occasion=occasion)


def listeners(project_id: int, event: str) -> list[Webhook]:
    webhooks = Webhook.objects.filter(project=project_id, active=True)
    return [each for each in webhooks if event in each.events]


def record(
    webhooks: Iterable[Webhook], event: str, *, after_fit: int | None = None, **data: Any
) -> None:
    """Call it in the transaction of the event's cause. Webhooks for other events are left out.

    With `after_fit`, it is kept back until the scores have come that far.
    """
    message = {"type": event, "timestamp": timezone.now().isoformat(timespec="seconds")}
    Delivery.objects.bulk_create(
        Delivery(
            webhook=each,
            event=event,
            after_fit=after_fit,
            next_attempt_at=None if after_fit else timezone.now(),
            body=json.dumps(message | {"data": {"project": each.project_id, **data}}),
        )
        for each in webhooks
        if event in each.events
    )


def worker_stopped(worker: Worker) -> None:
    event = Webhook.Event.WORKER_STOPPED
    record(listeners(worker.project_id, event), event, worker=pseudonym(worker))
