"""What a worker does with a HIT: save drafts, submit it, return it or report an item.

Each function takes the signed-in user, and raises Worker.DoesNotExist for another's HIT.
`drafts` says what an entry is.
"""

from collections.abc import Sequence

from django.utils import timezone

from annoplatform.errors import InputError
from tasks.admission import requirements
from tasks.db import locks, prepared
from tasks.errors import Conflict, NotAllowed
from tasks.models import Assignment, Item, ProblemReport, User, Worker
from tasks.work import claiming, drafts, finishing
from tasks.work.claiming import Claim
from tasks.work.drafts import Entry


def submit(
    user: User, assignment_id: int, entries: Sequence[Entry], *, want_next: bool = True
) -> Claim | None:
    """Store and pay the answers, and return the next HIT. Submitting twice is harmless."""
    with locks.transaction():
        worker, assignment = lock(user, assignment_id)
        was_open = assignment.status == Assignment.Status.OPEN
        if assignment.status != Assignment.Status.SUBMITTED:
            _accept(worker, assignment, entries)
        else:
            _check_repeat(worker, assignment, entries)
        if not want_next:
            return None
        try:
            # Choosing training items waits for their locks, which is safe only with no others.
            at_once = was_open and not requirements.steps_left(worker)
            if at_once and (following := claiming.offer(worker, ahead=True)):
                return following
        except NotAllowed:
            return None
    if not was_open:
        _end_repeat(worker)
    # With its locks given up, this request can afford to wait for items that others have locked.
    try:
        return claiming.claim(worker, ahead=True)
    except NotAllowed:
        return None


@locks.transaction()
def _end_repeat(worker: Worker) -> None:
    """A HIT taken since a time-out can hold the same items, which would not be paid again."""
    held = locks.worker(worker.pk).assignments.open().first()
    if held is None or held.drafts or held.purpose != Assignment.Purpose.WORK:
        return
    if worker.answers.filter(item__in=[slot["item"] for slot in held.slots], repeat=0).exists():
        locks.rows(worker.assignments.filter(pk=held.pk)).update(expires_at=timezone.now())


def _accept(worker: Worker, assignment: Assignment, entries: Sequence[Entry]) -> None:
    project = worker.project
    if assignment.status == Assignment.Status.RETURNED:
        raise Conflict(project.worded("This HIT was returned, so it can no longer be submitted."))
    if is_past_grace(assignment):
        ended = "ran out of time" if project.time_limit_seconds else "was taken back"
        kept = "kept" if project.unpaid else "kept and paid"
        raise Conflict(
            project.worded(f"This HIT {ended}. The answers saved before then were {kept}.")
        )
    items, by_handle = finishing.items_by_handle(assignment), drafts.by_handle(assignment, entries)
    if any(_is_outdated(assignment, entry) for entry in entries):
        raise Conflict(
            "An answer has changed since this window saw it. Check it, and submit again."
        )
    given, skipped = [], []
    for handle, item in items.items():
        entry = by_handle.get(handle, {})
        if entry.get("skipped"):
            skipped.append(item.pk)
        elif "value" not in entry:
            raise InputError(f"Item {handle} has no answer. Answer it or skip it.", field="answers")
        else:
            try:
                given.append(finishing.read_answer(assignment, item, entry))
            except InputError as error:
                raise InputError(f"Item {handle}: {error}", field="answers") from error
    finishing.finish(worker, assignment, Assignment.Status.SUBMITTED, given, skipped)


def is_past_grace(assignment: Assignment) -> bool:
    expired = assignment.status == Assignment.Status.EXPIRED
    return expired and timezone.now() > assignment.expires_at + Assignment.LATE_GRACE


def _is_outdated(assignment: Assignment, entry: Entry) -> bool:
    """It is stale, or a window skips what the time-out has already stored and paid."""
    paid = assignment.status != Assignment.Status.OPEN and str(entry["item"]) in assignment.drafts
    takes_back = paid and "version" in entry and bool(entry.get("skipped"))
    return takes_back or drafts.is_stale(assignment, entry)


def _check_repeat(worker: Worker, assignment: Assignment, entries: Sequence[Entry]) -> None:
    """A window must not be told that answers were taken which differ from those that were."""
    versioned = [entry for entry in entries if "version" in entry]
    if versioned and assignment.purpose == Assignment.Purpose.WORK:
        drafts.by_handle(assignment, versioned)
        if finishing.unstored(worker, assignment, versioned):
            raise Conflict(
                worker.project.worded("This HIT has already been submitted, with other answers.")
            )


@locks.transaction()
def save_drafts(user: User, assignment_id: int, entries: Sequence[Entry]) -> Assignment:
    """Keep work in progress. An entry with no value and no skip takes its draft back."""
    worker, assignment = lock(user, assignment_id)
    if assignment.status != Assignment.Status.OPEN:
        raise Conflict(
            worker.project.worded(f"This HIT is no longer open: it has been {assignment.status}.")
        )
    claiming.begin(assignment)
    items = finishing.items_by_handle(assignment)
    for handle, entry in drafts.by_handle(assignment, entries).items():
        drafts.store(assignment, _checked(assignment, items[handle], entry))
    prepared.save(assignment, "drafts")
    return assignment


def _checked(assignment: Assignment, item: Item, entry: Entry) -> Entry:
    """Mark what the kind would refuse, so that no window goes on calling it saved."""
    if assignment.project.class_version and entry.get("value") is not None:
        entry = {**entry, "class_version": finishing.class_version(assignment, item, entry)}
    if "version" in entry and drafts.is_answer(entry):
        try:
            finishing.read_answer(assignment, item, entry)
        except InputError as error:
            return {**entry, "partial": True, "problem": str(error)}
    return entry


@locks.transaction()
def return_assignment(user: User, assignment_id: int) -> None:
    """Give the unanswered items back to the pool. Returning twice is harmless."""
    worker, assignment = lock(user, assignment_id)
    if assignment.status == Assignment.Status.OPEN:
        finishing.give_up(worker, assignment, Assignment.Status.RETURNED)


@locks.transaction()
def report_problem(user: User, assignment_id: int, handle: int, text: str) -> None:
    worker, assignment = lock(user, assignment_id)
    drafts.by_handle(assignment, [{"item": handle}])
    ProblemReport.objects.update_or_create(
        worker=worker,
        item=finishing.items_by_handle(assignment)[handle],
        defaults={"project": worker.project, "text": text, "resolved_at": None},
    )


def lock(user: User, assignment_id: int) -> tuple[Worker, Assignment]:
    worker = locks.holder(user, assignment_id)
    assignment = locks.one(Assignment, assignment_id)
    assignment.project = worker.project
    return worker, assignment
