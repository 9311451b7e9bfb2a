"""Noting an event for a project's webhooks. A job sends it once its transaction has committed."""

import json
from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from tasks.models import Delivery, Webhook, Worker
from tasks.projects.pseudonyms import pseudonym


def listeners(project_id: int, event: str) -> list[Webhook]:
    webhooks = Webhook.objects.filter(project=project_id, active=True)
    return [each for each in webhooks if event in each.events]


def record(webhooks: Iterable[Webhook], event: str, **data: Any) -> None:
    """Call it in the transaction of the event's cause. Webhooks for other events are left out."""
    message = {"type": event, "timestamp": timezone.now().isoformat(timespec="seconds")}
    Delivery.objects.bulk_create(
        Delivery(
            webhook=each,
            event=event,
            body=json.dumps(message | {"data": {"project": each.project_id, **data}}),
        )
        for each in webhooks
        if event in each.events
    )


def worker_stopped(worker: Worker) -> None:
    event = Webhook.Event.WORKER_STOPPED
    record(listeners(worker.project_id, event), event, worker=pseudonym(worker))
