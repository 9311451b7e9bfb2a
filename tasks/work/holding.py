"""The HITs that workers hold, and taking one back from someone who may never return."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from tasks.db import audit_log, locks
from tasks.models import Assignment, Project, User
from tasks.models.work import AssignmentQuerySet
from tasks.work import drafts, finishing

_LONG = timedelta(days=1)


def held(project: Project) -> AssignmentQuerySet:
    """The oldest first."""
    return project.assignments.open().select_related("worker").order_by("pk")


def left_lying(project: Project) -> AssignmentQuerySet:
    """Those that nothing else will free: held for over a day, or by someone no longer at work."""
    old = Q(created_at__lt=timezone.now() - _LONG)
    endless = held(project).filter(
        expires_at=Assignment.NO_DEADLINE, purpose=Assignment.Purpose.WORK
    )
    return endless.filter(old | ~Q(worker__in=project.workers.at_work()))


def saved_answers(assignment: Assignment) -> int:
    return sum(map(drafts.is_answer, assignment.drafts.values()))


@locks.transaction()
def take_back(assignment: Assignment, *, actor: User) -> bool:
    """End it as its deadline would: saved answers are kept, and the other items go to others.

    Says whether it was still held.
    """
    worker = locks.worker(assignment.worker_id)
    hit = locks.one(Assignment, assignment.pk)
    if hit.status != Assignment.Status.OPEN:
        return False
    hit.expires_at = min(hit.expires_at, timezone.now())
    hit.save(update_fields=["expires_at"])
    finishing.give_up(worker, hit, Assignment.Status.EXPIRED)
    audit_log.record(actor, "took items back", f"worker {worker.pk}", project=worker.project)
    return True
