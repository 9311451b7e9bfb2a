"""Noticing that items are finished, or that a project is finished or blocked.

None of these is one writer's doing: two submits can finish a project between them, and an item's
label comes from the fit after its last answer. Each event is written in the transaction that
records it as noticed, so a crash neither loses nor repeats it.
"""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.utils import timezone

from tasks.db import bulk, locks, setbacks, turns
from tasks.models import Project, Result, ScoreState, Setback, Upload, Webhook
from tasks.pipelines import publishing
from tasks.projects import events, progress
from tasks.work.blocked import blocked

Event = Webhook.Event
ITEMS_A_MESSAGE = 500
_TURN = 5.0  # seconds; then other projects have theirs
_REST, _LONGEST_REST = 20, timedelta(minutes=5)  # the first is a multiple of a look's time
_OF_PROJECT = {Event.PROJECT_FINISHED, Event.PROJECT_BLOCKED}


def announce_all() -> None:
    """The periodic job."""
    webhooks = Webhook.objects.filter(active=True, project__deleted_at=None)
    followed = webhooks.values_list("project", "events")
    project_ids = {pk for pk, wanted in followed if wanted != [Event.WORKER_STOPPED]}
    setbacks.each_project(Setback.Job.EVENTS, project_ids, announce)


def announce(project_id: int) -> None:
    until, busy = time.monotonic() + _TURN, True
    with suppress(Project.DoesNotExist, ScoreState.DoesNotExist):  # it has just been deleted
        while busy and time.monotonic() < until:
            busy = publishing.publish(project_id) | _announce_items(project_id)
        if not busy:
            _announce_project(Project.objects.get(pk=project_id))


def _announce_items(project_id: int) -> bool:
    """Those that a fit has seen whole, which may have reopened them. Returns whether more wait."""
    scoring = ScoreState.objects.only("changes", "fitted_changes", "error").get(project=project_id)
    # While fits fail there is no better label to wait for.
    fitted = scoring.changes if scoring.error else scoring.fitted_changes
    due = Result.objects.filter(project=project_id, announce_at__lte=fitted)
    if not due.exists():
        return False
    if publishing.publish(project_id):
        return True  # that fit's labels come first
    with bulk.short_write():
        locks.one(Project, project_id)
        batch = list(due.order_by("announce_at", "position")[:ITEMS_A_MESSAGE])
        if batch:
            items = [{"item": r.name, "label": r.label, "confidence": r.confidence} for r in batch]
            webhooks = events.listeners(project_id, Event.ITEMS_FINISHED)
            events.record(webhooks, Event.ITEMS_FINISHED, items=items)
            in_order = [(each.pk,) for each in sorted(batch, key=lambda each: each.name)]
            bulk.execute("UPDATE tasks_result SET announce_at = NULL WHERE id = %s", in_order)
    return len(batch) == ITEMS_A_MESSAGE


def _announce_project(project: Project) -> None:
    """Tell each webhook when the project's state differs from the one that it last knew."""
    due = [
        each
        for each in project.webhooks.filter(active=True)
        if _OF_PROJECT.intersection(each.events)
        and turns.has_waited(each.look_after, _LONGEST_REST)
    ]
    known_finished = all(each.project_state == Webhook.FINISHED for each in due)
    if not due or (known_finished and not _has_room(project)) or _is_changing(project):
        return
    started = time.monotonic()
    state, event, data = _state(project)
    rest = min(timedelta(seconds=_REST * (time.monotonic() - started)), _LONGEST_REST)
    for each in due if rest > timedelta(seconds=2) else ():
        project.webhooks.filter(pk=each.pk).update(look_after=timezone.now() + rest)
    if event == Event.PROJECT_FINISHED and not _is_settled(project):
        return
    for each in due:
        if each.project_state != state:
            with locks.transaction():
                as_read = project.webhooks.filter(pk=each.pk, project_state=each.project_state)
                if as_read.update(project_state=state) and event:
                    events.record([each], event, **data)


def _state(project: Project) -> tuple[str, str | None, dict[str, Any]]:
    """Its name, the event that tells of it, and that event's data."""
    if stuck := blocked(project):
        data = {"code": stuck.code, "reason": stuck.reason, "items": stuck.items}
        return f"blocked: {stuck.code}", Event.PROJECT_BLOCKED, data
    if not _has_room(project) and (counts := progress.progress(project)).complete:
        return Webhook.FINISHED, Event.PROJECT_FINISHED, {"items": counts.finished_items}
    return "", None, {}


def _has_room(project: Project) -> bool:
    return project.items.with_room().exists()


def _is_changing(project: Project) -> bool:
    """Half-way through such work, the items may only seem to be finished."""
    return (
        project.quota_changed_up_to is not None
        or project.uploads.filter(status__in=Upload.UNDER_WAY).exists()
        or project.bulk_changes.unfinished().exists()
    )


def _is_settled(project: Project) -> bool:
    """Whether every label is scored and reported, and no item was reopened by that."""
    failing = ScoreState.objects.filter(project=project).exclude(error="")
    return (
        (not progress.scores_are_behind(project) or failing.exists())
        and not publishing.is_behind(project.pk)
        and not project.results.filter(announce_at__isnull=False).exists()
    )
