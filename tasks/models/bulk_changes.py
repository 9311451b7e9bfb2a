from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from tasks.models.projects import Project


class BulkChangeQuerySet(models.QuerySet["BulkChange"]):
    def unfinished(self) -> Self:
        return self.filter(finished_at=None).order_by("pk")

    def touching(self, project_id: int) -> Self:
        return self.filter(Q(project=project_id) | Q(into=project_id))

    def filling(self, project_id: int) -> Self:
        """The copy that has yet to bring this project all its items."""
        return self.unfinished().filter(into=project_id)


class BulkChange(models.Model):
    """A requester's change to many rows, which is made a batch at a time."""

    CANCELLED = "cancelled"  # as its `position`

    project = models.ForeignKey(Project, models.CASCADE, related_name="bulk_changes")
    # Another project that it writes to, whose own changes wait for it.
    into = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    actor = models.ForeignKey("User", models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=64)  # names the step that makes it
    title = models.TextField()  # such as "Withdrawing 5,000 items"
    options = models.JSONField(default=dict)
    position = models.JSONField(null=True)  # the step's own note of where to go on
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField()  # as counted beforehand, so `done` may end above it
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects = BulkChangeQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "id"], condition=Q(finished_at=None), name="unfinished_changes"
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_finished(self) -> bool:
        return self.finished_at is not None

    @property
    def was_cancelled(self) -> bool:
        return self.position == self.CANCELLED

    @property
    def percent(self) -> int:
        if self.is_finished and not self.was_cancelled:
            return 100
        return min(99, 100 * self.done // max(self.total, 1))
