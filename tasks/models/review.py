"""What a requester adds to the crowd's work: rulings, a gold sample, instructions and analyses."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from tasks.models.projects import Item, Project


class Ruling(models.Model):
    """A requester's last word on an item. Unlike gold, it is never shown to a model."""

    class Outcome(models.TextChoices):
        FIXED = "fixed"
        AMBIGUOUS = "ambiguous"

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="ruling")
    project = models.ForeignKey(Project, models.CASCADE, related_name="rulings")
    outcome = models.CharField(max_length=16, choices=Outcome)
    labels = models.JSONField(null=True)  # one for each unit, if fixed
    note = models.TextField(blank=True)
    example = models.TextField(blank=True)  # the passage that it added to the instructions
    replaced = models.JSONField()  # the item's gold, quota and score, for an undo
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)


class SampledItem(models.Model):
    """An item drawn at random, to be labelled as gold in the order of the draw."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sample")
    item = models.OneToOneField(Item, models.CASCADE, related_name="sampled")
    labels = models.JSONField(null=True)  # null after labelling: the requester could not tell
    labelled_at = models.DateTimeField(null=True)


class InstructionVersion(models.Model):
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="instruction_versions", db_index=False
    )
    number = models.PositiveIntegerField()
    question = models.TextField(blank=True)
    instructions = models.TextField(blank=True)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number")
        ]


class Analysis(models.Model):
    """A computation that may be too slow for a request, and its result."""

    class Subject(models.TextChoices):
        EVALUATION = "evaluation"
        AUDIT = "audit"
        VERSIONS = "versions"

    project = models.ForeignKey(Project, models.CASCADE, related_name="analyses")
    subject = models.CharField(max_length=16, choices=Subject)
    options = models.JSONField()
    first_file = models.BinaryField(null=True)  # dropped once the result is in
    second_file = models.BinaryField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(finished_at=None), name="waiting_analyses")
        ]
