"""How much of a project is left for one worker."""

import math
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, QuerySet

from tasks.models import Item, Project, ScoreState, Worker

MOST_COUNTED = 2_000  # items, so that the page is as quick in a project of millions


@dataclass(frozen=True)
class WorkLeft:
    hits: int  # free now
    at_least: bool  # there are more than were counted
    held_by_others: bool  # none is free, but some may come back


def work_left(worker: Worker) -> WorkLeft:
    free = _unseen(worker).filter(taken__lt=F("wanted")).values("pk")[:MOST_COUNTED].count()
    hits = math.ceil(free / worker.project.items_per_hit)
    return WorkLeft(hits, free == MOST_COUNTED, not free and _is_any_held(worker))


def scores_are_behind(project: Project) -> bool:
    """Whether a run is owed, which may reopen an adaptive project's items."""
    owed = ScoreState.objects.filter(project=project, changes__gt=F("fitted_changes"))
    return owed.exists() or project.items.filter(stale=True).exists()


def _unseen(worker: Worker) -> QuerySet[Item]:
    return worker.project.items.filter(
        ~Exists(worker.answers.filter(item=OuterRef("pk"))),
        ~Exists(worker.declined.filter(item=OuterRef("pk"))),
    )


def _is_any_held(worker: Worker) -> bool:
    holds = worker.project.assignments.filter(status="open").values_list("slots", flat=True)
    held = {slot["item"] for slots in holds for slot in slots if slot["held"]}
    return _unseen(worker).filter(pk__in=held).exists()
