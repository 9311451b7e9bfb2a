"""Who sees which projects."""

from django.db.models import Q, QuerySet

from tasks.models import Project, Upload, User


def managed_projects(user: User) -> QuerySet[Project]:
    """A requester's own projects, or all of them for an admin."""
    if not user.is_requester:
        return Project.objects.none()
    return Project.objects.all() if user.is_admin else Project.objects.filter(owner=user)


def managed_uploads(user: User) -> QuerySet[Upload]:
    """Uploads to those projects, and the user's own that are yet to make one."""
    return Upload.objects.filter(
        Q(project__in=managed_projects(user)) | Q(project=None, owner=user)
    )
