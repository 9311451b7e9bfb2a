"""An assignment as its worker may see it. Nothing here may tell gold apart."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from tasks.models import Assignment, Item, Project, Worker
from tasks.projects.media import media_columns, shown_columns

_MOST_SECONDS_LEFT = 2**31 - 1  # fits any client's integer


def shown_item(project: Project, item: Item) -> dict[str, Any]:
    data = {name: item.data.get(name, "") for name in shown_columns(project, item)}
    view = project.task.present(item.data)
    if media := media_columns(project, item.data):
        seen = [*data, view.get("column")]
        view["media"] = {name: medium for name, medium in media.items() if name in seen}
    return {"id": item.handle, "data": data, "view": view}


def shown_assignment(assignment: Assignment, items: Sequence[Item]) -> dict[str, Any]:
    project = assignment.project
    return {
        "id": assignment.pk,
        "project": project.pk,
        "purpose": assignment.purpose,
        "reward": f"{assignment.reward:.4f}",
        **progress(assignment),
        "items": [shown_item(project, item) for item in items],
    }


def held_by(worker: Worker) -> Assignment | None:
    return worker.assignments.open().filter(expires_at__gt=timezone.now()).first()


def progress(assignment: Assignment) -> dict[str, Any]:
    """With the seconds left, since the worker's clock may be wrong."""
    left = (assignment.expires_at - timezone.now()).total_seconds()
    return {
        "status": assignment.status,
        "begun": assignment.started_at is not None,
        "timed": assignment.deadline is not None,
        "expires_at": assignment.expires_at,
        "seconds_left": min(max(0, round(left)), _MOST_SECONDS_LEFT),
        "drafts": list(assignment.drafts.values()),
    }
