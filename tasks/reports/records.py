"""Searching the installation's accounts and its audit log."""

from django.db.models import Q, QuerySet

from tasks.models import AuditEntry, User


def find_accounts(words: str) -> QuerySet[User]:
    users = User.objects.filter(_in_any(words, "username", "display_name"))
    return users.select_related("invited_by").order_by("role", "display_name", "username")


def find_audit_entries(words: str) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.select_related("actor", "project").order_by("-pk")
    return entries.filter(_in_any(words, "action", "detail", "actor__username", "project__name"))


def _in_any(words: str, *fields: str) -> Q:
    return Q(*((f"{field}__icontains", words) for field in fields if words), _connector=Q.OR)
