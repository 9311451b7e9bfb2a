"""Answers that were still on a worker's device when their HIT ended."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, Q
from django.utils import timezone

from tasks.admission import eligibility
from tasks.db import locks
from tasks.models import Assignment, User, Worker
from tasks.pay import budget
from tasks.pay.money import to_micros
from tasks.projects import class_rewriting
from tasks.work import drafts, finishing, submitting
from tasks.work.drafts import Entry

Status = Assignment.Status


@dataclass(frozen=True)
class Outcome:
    """Counts only: to name the items that were taken would tell gold apart."""

    status: str
    kept: int  # answers that the HIT has stored and earned for, in all
    added: int  # of those, by this request
    missed: int  # answers of this request that are not stored


@locks.transaction()
def hand_in(user: User, assignment_id: int, entries: Sequence[Entry]) -> Outcome:
    """Keep and pay what can be, and skip nothing. A HIT that still has time is left as it is."""
    worker, assignment = submitting.lock(user, assignment_id)
    offered = list(drafts.by_handle(assignment, entries).values())
    before = assignment.n_answered
    class_rewriting.catch_up(worker.project, [slot["item"] for slot in assignment.slots])
    if assignment.status == Status.OPEN:
        if assignment.expires_at > timezone.now():
            return Outcome(assignment.status, 0, 0, 0)
        _expire_with(worker, assignment, offered)
    elif _can_earn(assignment):
        answers = [entry for entry in offered if drafts.is_answer(entry)]
        if not submitting.is_past_grace(assignment):
            _expire_with(worker, assignment, answers)
        else:
            _take_free_places(worker, assignment, answers)
    missed = finishing.unstored(worker, assignment, offered)
    return Outcome(assignment.status, assignment.n_answered, assignment.n_answered - before, missed)


def _can_earn(assignment: Assignment) -> bool:
    return (
        assignment.status == Status.EXPIRED
        and assignment.purpose == Assignment.Purpose.WORK
        and assignment.pay_state != Assignment.PayState.REJECTED
    )


def _expire_with(worker: Worker, assignment: Assignment, entries: Sequence[Entry]) -> None:
    if entries or assignment.status == Status.OPEN:
        for entry in entries:
            drafts.store(assignment, entry)
        finishing.give_up(worker, assignment, Status.EXPIRED)


def _take_free_places(worker: Worker, assignment: Assignment, entries: Sequence[Entry]) -> None:
    """Past the grace nothing is set aside, so take only what a new claim could be given."""
    if eligibility.refusal(worker):
        return
    items = [slot["item"] for slot in assignment.slots]
    standing = worker.answers.filter(Q(repeat=0) | Q(assignment=assignment), item__in=items)
    answered = set(standing.values_list("item", flat=True))
    given = finishing.read_drafts(worker, assignment, entries)
    new = {each.item.pk: each for each in given if each.item.pk not in answered}
    free = locks.items(new).filter(taken__lt=F("wanted")).in_bulk()
    places = [slot["item"] for slot in assignment.slots if slot["held"] and slot["item"] in free]
    places = places[: eligibility.share_left(worker) if worker.project.answer_cap else None]
    checks = [slot["item"] for slot in assignment.slots if not slot["held"] and slot["item"] in new]
    taken = [new[item] for item in places + checks]
    most = to_micros(assignment.reward) + assignment.bonus_offered
    if places and budget.reserve(worker, -(-most * len(taken) // len(items))):
        locks.items(places).update(taken=F("taken") + 1)
        finishing.finish(worker, assignment, Status.EXPIRED, taken, held=set(places))
