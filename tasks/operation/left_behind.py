"""The webhooks and invitation links that outlast their maker's part in running a project."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from tasks.accounts.visibility import Rank, rank_in
from tasks.admission import joining
from tasks.models import Project, Token, User, Webhook
from tasks.pipelines import webhooks


@dataclass(frozen=True)
class LeftBehind:
    webhooks: QuerySet[Webhook]
    links: QuerySet[Token]

    def __bool__(self) -> bool:
        return self.webhooks.exists() or self.links.exists()

    def end(self, *, actor: User, remove_webhooks: bool, revoke_links: bool) -> tuple[int, int]:
        """Returns how many of each. Each link locks a worker, so each is a transaction."""
        removed = list(self.webhooks) if remove_webhooks else []
        revoked = list(self.links) if revoke_links else []
        for webhook in removed:
            webhooks.remove(webhook, actor=actor)
        for link in revoked:
            joining.revoke_invitation(link, actor=actor)
        return len(removed), len(revoked)


def by(user: User, projects: Sequence[Project]) -> LeftBehind:
    return _made(Q(made_by=user), projects)


def by_former_managers(project: Project) -> LeftBehind:
    """Of all who can no longer manage it, as they have left, or are demoted, disabled or erased."""
    all_made = _made(Q(), [project])
    makers = User.objects.filter(
        Q(pk__in=all_made.webhooks.values("made_by")) | Q(pk__in=all_made.links.values("made_by"))
    )
    present = [each for each in makers if each.is_active and _manages(each, project)]
    return _made(~Q(made_by__in=present), [project])


def _manages(user: User, project: Project) -> bool:
    return (rank_in(project, user) or 0) >= Rank.MANAGER


def _made(by_whom: Q, projects: Sequence[Project]) -> LeftBehind:
    theirs = by_whom & Q(project__in=projects)
    return LeftBehind(
        Webhook.objects.filter(theirs, active=True).order_by("pk"),
        Token.objects.filter(theirs, revoked_at=None).order_by("pk"),
    )
