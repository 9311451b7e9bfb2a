"""What an account that is erased leaves to the projects of others."""

from django.db.models import OuterRef, Subquery

from tasks.db import audit_log
from tasks.models import AuditEntry, Project, Token, User


def hand_over(user: User) -> None:
    """Their uploads and invitees go to each project's owner, and their name leaves its log."""
    owners = Project.with_deleted.filter(pk=OuterRef("project")).values("owner")
    user.uploads.exclude(project=None).update(owner=Subquery(owners))
    links = Token.objects.filter(user__invited_by=user).exclude(project=None)
    for invitee, owner in list(links.values_list("user", "project__owner")):
        User.objects.filter(pk=invitee).update(invited_by=owner, invited_to_one_project=True)
    for entry in AuditEntry.objects.filter(action=audit_log.PASSED_ON):
        for change in entry.changes:
            for side in ("before", "after"):
                if change[side] == user.username:
                    change[side] = "an erased account"
                    entry.save(update_fields=["changes"])
