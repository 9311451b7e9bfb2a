"""Who sees which projects."""

from decimal import Decimal
from enum import IntEnum

from django.db.models import Exists, OuterRef, Q, QuerySet

from tasks.db.searching import containing
from tasks.models import Member, Project, Upload, User, Worker

WORK_ORDERS = {"pay": "-reward", "new": "-published_at"}


class Rank(IntEnum):
    """Someone's place in a project. Each may do all that those before it may."""

    ADJUDICATOR = 1
    MANAGER = 2
    OWNER = 3  # and admins


def _memberships(user: User) -> QuerySet[Member]:
    usable = user.is_active and user.may_be_member
    return user.memberships.filter(project__deleted_at=None) if usable else Member.objects.none()


def is_member(user: User) -> bool:
    """Of any project."""
    return _memberships(user).exists()


def acts_as_owner(project: Project, user: User) -> bool:
    return user.is_admin or (user.is_requester and user.pk == project.owner_id)


def rank_in(project: Project, user: User) -> Rank | None:
    if project.deleted_at:
        return None
    if acts_as_owner(project, user):
        return Rank.OWNER
    member = _memberships(user).filter(project=project).first()
    return Rank[member.role.upper()] if member else None


def team_projects(user: User, least: Rank = Rank.ADJUDICATOR) -> QuerySet[Project]:
    """Those in which the user has at least this rank."""
    projects = Project.objects.filter(deleted_at=None)
    if user.is_admin:
        return projects
    roles = [role for role in Member.Role.values if Rank[role.upper()] >= least]
    joined = Q(pk__in=_memberships(user).filter(role__in=roles).values("project"))
    return projects.filter(joined | Q(owner=user) if user.is_requester else joined)


def managed_projects(user: User) -> QuerySet[Project]:
    return team_projects(user, Rank.MANAGER)


def managed_uploads(user: User) -> QuerySet[Upload]:
    """Uploads to those projects, and the user's own that are yet to make one."""
    return Upload.objects.filter(
        Q(project__in=managed_projects(user)) | Q(project=None, owner=user)
    )


def open_projects(
    user: User, keyword: str = "", least: Decimal | float = 0, order: str = "pay"
) -> QuerySet[Project]:
    """The open projects that the user has joined or may join, paying at least `least` a HIT."""
    joined = Exists(Worker.objects.filter(project=OuterRef("pk"), user=user))
    projects = Project.objects.filter(
        joined | Q(access=Project.Access.LISTED),
        status=Project.Status.OPEN,
        reward__gte=Decimal(str(least)),
    )
    for word in keyword.split()[:10]:
        projects = projects.filter(containing(word, "name", "keywords", "question"))
    return projects.select_related("owner").order_by(WORK_ORDERS[order], "pk")
