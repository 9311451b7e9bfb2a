"""What a HIT earns as it ends, and the time that it took."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from tasks.db import prepared
from tasks.errors import Conflict
from tasks.models import Account, Assignment, LedgerEntry, Project
from tasks.pay import ledger
from tasks.pay.money import to_micros

State = Assignment.PayState
MOST_READING_SECONDS = 15 * 60
CHANGED = ("pay_state", "approved_at", "bonus_open", "earned", "approve_by", "seconds")
_IN_FLIGHT = timedelta(minutes=2)  # a submit accepted at the end of its grace has yet to commit


def live() -> Q:
    """HITs that may yet earn something."""
    return Assignment.is_submittable(margin=_IN_FLIGHT)


def earn(project: Project, hit: Assignment, newly_answered: int) -> None:
    """Owe the share of a locked HIT's reward that the new answers earn. The caller saves it."""
    if hit.pay_state == State.REJECTED:
        why = "" if project.unpaid else " Your earnings page says why."
        raise Conflict(f"This {project.hit_word} has been rejected.{why}")
    if not newly_answered or not (hit.reward or hit.purpose == Assignment.Purpose.WORK):
        return

    def share(whole: int) -> int:
        before, size = hit.n_answered - newly_answered, len(hit.slots)
        return whole * hit.n_answered // size - whole * before // size

    micros, now = share(to_micros(hit.reward)), timezone.now()
    hit.earned += micros
    hit.bonus_open += share(hit.bonus_offered)
    if hit.pay_state == State.APPROVED:
        hit.approved_at = now
    else:
        hit.pay_state = State.PENDING
    hit.approve_by = hit.approve_by or now + timedelta(hours=project.approve_within_hours)
    key, move = f"hit:{hit.pk}:{hit.n_answered}", (Account.REQUESTER, Account(hit.pay_state))
    if micros:
        prepared.insert([ledger.entry(hit, LedgerEntry.Cause.REWARD, key, micros, move)])


def time_spent(hit: Assignment, answer_seconds: Sequence[float | None]) -> float:
    """By the server's clock, unless the worker left unseen: then by their finished answers."""
    elapsed = max(0, (timezone.now() - hit.created_at).total_seconds())  # clocks get set back
    if hit.status != Assignment.Status.EXPIRED:
        return elapsed
    each = elapsed / len(hit.slots)
    return min(sum(each if seconds is None else seconds for seconds in answer_seconds), elapsed)


def note_reading(hit: Assignment, seconds: float) -> None:
    """Count the time that the worker spent on the preview and instructions before accepting."""
    counted = min(MOST_READING_SECONDS, seconds)
    Assignment.objects.filter(pk=hit.pk, status=Assignment.Status.OPEN, reading_seconds=0).update(
        reading_seconds=counted
    )
