"""Erasing a person, while the labels that they gave stay in the corpus."""

import secrets

from axes.models import AccessAttempt
from django.db import transaction

from annoplatform.errors import InputError
from tasks.models import Assignment, AuditEntry, User
from tasks.services import audit_log, finishing, locks


@transaction.atomic
def erase(user: User, *, actor: User | None) -> None:
    if user.is_admin or user.projects.exists():
        raise InputError("An admin, or a requester with projects, can be disabled but not erased.")
    for worker_id in user.workers.order_by("pk").values_list("pk", flat=True):
        worker = locks.worker(pk=worker_id)
        if held := worker.assignments.filter(status=Assignment.Status.OPEN).first():
            finishing.give_up(worker, held, Assignment.Status.RETURNED)
        worker.name, worker.user = f"erased-{secrets.token_hex(4)}", None
        worker.save(update_fields=["name", "user"])
    AccessAttempt.objects.filter(username=user.username).delete()
    AuditEntry.objects.filter(subject=user).update(detail="")
    audit_log.record(actor, "erased account")
    user.delete()
