import logging
from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from tasks.db.differences import differences
from tasks.db.searching import containing
from tasks.models import AuditEntry, Project, User

REAL_IDS = "exported real worker ids"  # the action, whichever file held them
PASSED_ON = "passed project on"

logger = logging.getLogger(__name__)


def record(
    actor: User | None,
    action: str,
    detail: str = "",
    *,
    project: Project | None = None,
    subject: User | None = None,
    changes: Mapping[str, tuple[Any, Any]] | None = None,
) -> None:
    """Note who did what. `action` is a few words in the past tense, such as "paused project".

    `changes` gives each thing that changed its value before and after: `{"reward": (1, 2)}`.
    An entry that names a person needs them as its `subject`, so that it is erased with them.
    A project's managers read its entries, which must therefore name no other project.
    """
    AuditEntry.objects.create(
        actor=actor,
        action=action,
        detail=detail,
        project=project,
        subject=subject,
        changes=differences(changes or {}),
    )
    if actor:  # a command prints its own account of what it did
        where = f" (project {project.pk})" if project else ""
        logger.info("Account %s: %s%s", actor.pk, action, where)


def find_audit_entries(words: str, *, project: Project | None = None) -> QuerySet[AuditEntry]:
    """All of them, or one project's."""
    entries = AuditEntry.objects.select_related("actor", "project").order_by("-pk")
    fields = ("action", "detail", "changes", "actor__username")
    if project:
        return entries.filter(containing(words, *fields), project=project)
    return entries.filter(containing(words, *fields, "project__name"))
