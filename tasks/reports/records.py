"""Searching the installation's accounts and its audit log."""

from django.db.models import QuerySet

from tasks.models import AuditEntry, User
from tasks.reports.searching import holding


def find_accounts(words: str) -> QuerySet[User]:
    users = User.objects.filter(holding(words, "username", "display_name"))
    return users.select_related("invited_by").order_by("role", "display_name", "username")


def find_audit_entries(words: str) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.select_related("actor", "project").order_by("-pk")
    return entries.filter(holding(words, "action", "detail", "actor__username", "project__name"))
