"""Erasing a person, while the labels that they gave stay in the corpus."""

import secrets

from axes.models import AccessAttempt
from django.db import transaction

from annoplatform.errors import InputError
from tasks.models import Analysis, Assignment, AuditEntry, User
from tasks.reports.pay import balances
from tasks.services import audit_log, finishing, locks
from tasks.services.pay import payees


@transaction.atomic
def erase(user: User, *, actor: User | None, forfeit: bool = False) -> None:
    """Unpaid money could no longer reach them, so it must be given up knowingly, by `forfeit`."""
    if user.is_admin or user.projects.exists():
        raise InputError("An admin, or a requester with projects, can be disabled but not erased.")
    for worker_id in user.workers.order_by("pk").values_list("pk", flat=True):
        worker = locks.worker(worker_id)
        if held := worker.assignments.filter(status=Assignment.Status.OPEN).first():
            finishing.give_up(worker, held, Assignment.Status.RETURNED)
    if not forfeit and (owed := balances.unpaid_to(user)):
        raise InputError(
            f"Nothing was erased: {owed} is not yet paid, and could no longer be sent. Wait for "
            "the payment, or tick the box to give it up.",
            field="forfeit",
        )
    for worker in user.workers.select_related("project"):
        payees.forget(worker)
        worker.name, worker.user = f"erased-{secrets.token_hex(4)}", None
        worker.save(update_fields=["name", "user"])
        worker.project.analyses.filter(subject=Analysis.Subject.AUDIT, result__isnull=False).update(
            result=None, error="This audit may have named a worker who is now erased. Run it again."
        )
    AccessAttempt.objects.filter(username=user.username).delete()
    AuditEntry.objects.filter(subject=user).update(detail="")
    audit_log.record(actor, "erased account")
    user.delete()
