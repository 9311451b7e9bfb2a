"""Searching the installation's accounts and its audit log."""

from django.db.models import Q, QuerySet

from tasks.models import AuditEntry, User, Worker
from tasks.reports.searching import holding


def find_accounts(words: str) -> QuerySet[User]:
    """By their own names, or by one that they have in a project."""
    named = holding(words, "username", "display_name")
    if words:
        named |= Q(pk__in=Worker.objects.filter(holding(words, "name")).values("user"))
    users = User.objects.filter(named)
    return users.select_related("invited_by").order_by("role", "display_name", "username")


def find_audit_entries(words: str) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.select_related("actor", "project").order_by("-pk")
    return entries.filter(holding(words, "action", "detail", "actor__username", "project__name"))
