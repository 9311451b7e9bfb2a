"""Who sees which projects."""

from django.db.models import QuerySet

from tasks.models import Project, User


def managed_projects(user: User) -> QuerySet[Project]:
    """A requester's own projects, or all of them for an admin."""
    if not user.is_requester:
        return Project.objects.none()
    return Project.objects.all() if user.is_admin else Project.objects.filter(owner=user)
