"""Who runs a project beside its owner."""

from django.db import models
from django.utils import timezone


class Member(models.Model):
    class Role(models.TextChoices):
        MANAGER = "manager"
        ADJUDICATOR = "adjudicator"

    project = models.ForeignKey("Project", models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey("User", models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_role_a_member")
        ]


class SharedQualification(models.Model):
    """One of the owner's qualifications that a project's managers may use, even while idle."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="+", db_index=False)
    qualification = models.ForeignKey("Qualification", models.CASCADE, related_name="shares")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "qualification"], name="shared_once")
        ]
