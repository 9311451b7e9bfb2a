"""Payout batches. The requester moves the money; a batch only records which."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annoplatform.errors import InputError
from tasks.db import audit_log, locks
from tasks.errors import Changed, Conflict
from tasks.models import Account, Assignment, Batch, BatchLine, LedgerEntry, Project, User, Worker
from tasks.pay import balances, budget, forfeiting, ledger
from tasks.pay.study_pay import Outcome

Cause, Method = LedgerEntry.Cause, Batch.Method
_OUTCOMES = {
    "paid": (Cause.PAYMENT, Account.PAID),
    "cancelled": (Cause.CANCELLATION, Account.APPROVED),
}
_WHY_EMPTY = {
    Method.CSV: "Nothing is approved and waiting to be paid.",
    Method.PAYPAL: "Nobody who is owed money has given a PayPal address.",
    Method.PROLIFIC: "No Prolific participant has finished and had all their HITs decided.",
}


@dataclass(frozen=True)
class Offer:
    """The batch that could be made now."""

    method: str
    lines: list[BatchLine]

    @property
    def micros(self) -> int:
        return sum(line.micros for line in self.lines)


def offer(project: Project, method: str, books: balances.Books) -> Offer:
    """All that is approved and can be paid this way, rounded once for each worker."""
    if method not in Method.values:
        raise InputError(f"Choose one of: {', '.join(Method.values)}.", field="method")
    lines = _prolific_lines(books) if method == Method.PROLIFIC else _lines(project, method, books)
    return Offer(method, list(lines))


def offers(project: Project, books: balances.Books) -> dict[str, Offer]:
    return {method: offer(project, method, books) for method in Method.values}


def quote(project: Project, method: str) -> tuple[Offer, dict[str, Any]]:
    """The offer, and a plan by which `create` makes that very batch."""
    plan = {"at": timezone.now().isoformat(), "batches": _standing(project)}
    found = _not_empty(offer(project, method, balances.books(project)))
    return found, plan | {"lines": [[line.micros, *_terms(line)] for line in found.lines]}


@locks.transaction()
def create(
    project: Project, method: str, *, actor: User, plan: dict[str, Any] | None = None
) -> Batch:
    """Set aside what is on offer. With a `plan`, what was approved since waits for the next."""
    project = locks.one(Project, project.pk)
    books = balances.books(project)
    found = offer(project, method, books)
    lines = _as_planned(project, found, plan) if plan else _not_empty(found).lines
    made_at = datetime.fromisoformat(plan["at"]) if plan else timezone.now()
    batch = Batch.objects.create(project=project, method=method, created_at=made_at)
    for line in lines:
        line.batch = batch
    BatchLine.objects.bulk_create(lines, batch_size=500)
    if method == Method.PROLIFIC:
        _record_visits(batch, lines, books)
    _move(batch, lines, Cause.EXPORT, "export", (Account.APPROVED, Account.EXPORTED))
    audit_log.record(actor, "made payout batch", f"batch {batch.pk}", project=project)
    return batch


@locks.transaction()
def close(batch: Batch, status: str, *, actor: User) -> Batch:
    """Mark a batch paid, or cancel one that never was, so that its money can go into another."""
    if status not in _OUTCOMES:
        raise InputError(f"Choose one of: {', '.join(_OUTCOMES)}.", field="status")
    cause, target = _OUTCOMES[status]
    project = locks.one(Project, batch.project_id)
    batch = Batch.objects.get(pk=batch.pk)
    if batch.status == status:
        return batch
    if batch.status != Batch.Status.EXPORTED:
        raise Conflict(f"This batch has already been marked {batch.status}.")
    lines = list(batch.lines.all())
    if status == Batch.Status.CANCELLED:
        erased = forfeiting.erased_among(line.worker_id for line in lines)
        lost = [line for line in lines if line.worker_id in erased]
        lines = [line for line in lines if line.worker_id not in erased]
        _write_off(batch, lost)
    _move(batch, lines, cause, "close", (Account.EXPORTED, target))
    batch.status, batch.closed_at = status, timezone.now()
    batch.save(update_fields=["status", "closed_at"])
    if status == Batch.Status.CANCELLED and batch.method == Method.PROLIFIC:
        _undo_study_rewards(batch, lines)
        budget.recount(project)
    moved = {"status": (Batch.Status.EXPORTED, status)}
    audit_log.record(
        actor, f"marked batch {status}", f"batch {batch.pk}", project=project, changes=moved
    )
    return batch


def _write_off(batch: Batch, lines: list[BatchLine]) -> None:
    """Erased workers' part of a cancelled batch. Prolific still pays by the study's terms."""
    for line in lines:
        parts = {
            "study:erased": (Cause.PAYMENT, line.by_approval, Account.PAID),
            "close": (Cause.FORFEIT, line.micros - line.by_approval, Account.FORFEITED),
        }
        ledger.post(
            ledger.entry(
                _payee(batch, line),
                cause,
                f"{step}:{batch.pk}:{line.worker_id}",
                micros,
                (Account.EXPORTED, target),
            )
            for step, (cause, micros, target) in parts.items()
        )


def _undo_study_rewards(batch: Batch, lines: list[BatchLine]) -> None:
    """The next batch enters them anew, so a mistyped reward can be put right."""
    entered = _study_rewards(batch).filter(worker__in=[line.worker_id for line in lines])
    ledger.post(map(_undoing, entered))


def include_in_study_reward(hit: Assignment) -> None:
    """A HIT is approved after a batch listed the study's reward, which was to include its pay."""
    lines = BatchLine.objects.exclude(batch__status=Batch.Status.CANCELLED)
    line = lines.filter(
        worker=hit.worker_id, worker__prolific__outcome=Outcome.FINISHED, by_approval__gt=0
    ).first()
    if line and (entered := _study_rewards(line.batch).filter(worker=hit.worker_id).first()):
        key, rest = f"study:{line.batch_id}:{hit.worker_id}:{hit.pk}", entered.micros - hit.earned
        move = Account.REQUESTER, Account.APPROVED
        smaller = ledger.entry(hit.worker, Cause.STUDY_REWARD, key, max(rest, 0), move)
        ledger.post([_undoing(entered), smaller])


def _study_rewards(batch: Batch) -> QuerySet[LedgerEntry]:
    """What a batch added to its participants' earnings, and is not undone."""
    entries, start = batch.project.ledger.filter(assignment=None), f"study:{batch.pk}:"
    undoing = entries.filter(key__startswith=ledger.UNDO + start).values_list("key", flat=True)
    undone = [key.removeprefix(ledger.UNDO) for key in undoing]
    return entries.filter(key__startswith=start).exclude(key__in=undone)


def _undoing(entry: LedgerEntry) -> LedgerEntry:
    payee = Worker(pk=entry.worker_id, project_id=entry.project_id)
    move = Account.APPROVED, Account.REQUESTER
    return ledger.entry(payee, Cause.CANCELLATION, ledger.UNDO + entry.key, entry.micros, move)


def _not_empty(found: Offer) -> Offer:
    if not found.lines:
        raise InputError(_WHY_EMPTY[Method(found.method)], field="method")
    return found


def _standing(project: Project) -> list[int]:
    batches = project.batches.exclude(status=Batch.Status.CANCELLED)
    return list(batches.order_by("pk").values_list("pk", flat=True))


def _terms(line: BatchLine) -> tuple[int, int, bool]:
    return line.worker_id, line.by_approval, bool(line.submission)


def _as_planned(project: Project, found: Offer, plan: dict[str, Any]) -> list[BatchLine]:
    if plan["batches"] != _standing(project):
        raise Changed
    on_offer, lines = {_terms(line): line for line in found.lines}, []
    for micros, *terms in plan["lines"]:
        if (line := on_offer.get(tuple(terms))) is None or line.micros < micros:
            raise Changed
        line.micros = micros
        lines.append(line)
    return lines


def _move(
    batch: Batch, lines: list[BatchLine], cause: str, step: str, move: tuple[Account, Account]
) -> None:
    ledger.post(
        ledger.entry(
            _payee(batch, line), cause, f"{step}:{batch.pk}:{line.worker_id}", line.micros, move
        )
        for line in lines
    )


def _payee(batch: Batch, line: BatchLine) -> Worker:
    """Enough of the worker for an entry, without a query."""
    return Worker(pk=line.worker_id, project_id=batch.project_id)


def _lines(project: Project, method: str, books: balances.Books) -> Iterator[BatchLine]:
    workers = project.workers.exclude(user=None).exclude(source=Worker.Source.PROLIFIC)
    if method == Method.PAYPAL:
        workers = workers.exclude(payout_email="")
    for pk, address in workers.order_by("pk").values_list("pk", "payout_email"):
        if micros := books.payable(pk).approved:
            yield BatchLine(worker_id=pk, micros=micros, address=address)


def _prolific_lines(books: balances.Books) -> Iterator[BatchLine]:
    """Prolific pays the study's fixed amounts; the bonus list pays what is left."""
    for pk, visit in sorted(books.visits.items()):
        line = BatchLine(worker_id=pk, address=visit.participant, by_approval=visit.fixed)
        line.micros = books.payable(pk).approved
        if visit.outcome == Outcome.FINISHED and not visit.listed:
            if visit.pending or visit.holding or (visit.bonus_to_come and pk in books.promised):
                continue
            line.submission = visit.session if visit.worked else ""
        if visit.outcome and (line.micros or line.submission):
            yield line


def _record_visits(batch: Batch, lines: list[BatchLine], books: balances.Books) -> None:
    """Enter what Prolific adds in the ledger, and end the visits of those who never went back."""
    ledger.post(
        ledger.entry(
            _payee(batch, line),
            Cause.STUDY_REWARD,
            f"study:{batch.pk}:{line.worker_id}",
            books.promised.get(line.worker_id, 0),
            (Account.REQUESTER, Account.APPROVED),
        )
        for line in lines
    )
    unended = batch.project.submissions.filter(outcome="")
    for pk in books.visits.keys() & set(unended.values_list("pk", flat=True)):
        if outcome := books.visits[pk].outcome:
            unended.filter(pk=pk).update(outcome=outcome)
