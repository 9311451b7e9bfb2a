"""What a worker adds to an answer: corrections, and a note for the adjudicator."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from tasks.models.items import Item
from tasks.models.people import Worker
from tasks.models.projects import Project
from tasks.models.work import Answer


class Revision(models.Model):
    """One version of a corrected answer. The `Answer` holds a copy of the last that counts."""

    FIRST = 0  # the number of the answer as it was given, which is kept at its first correction

    project = models.ForeignKey(Project, models.CASCADE, related_name="revisions")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    value = models.JSONField()
    labels = models.JSONField()
    counts = models.BooleanField()  # a correction does not while its item is a gold check
    # The answer had been a gold check by then, so this version never stands for one.
    after_check = models.BooleanField(default=False, db_default=False)
    instructions_version = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["answer", "number"], name="one_revision_a_number")
        ]
        indexes = [
            models.Index(fields=["project"], condition=Q(counts=False), name="uncounted_revisions")
        ]


class Note(models.Model):
    """A worker's remark on an item, for whoever rules on it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="notes")
    item = models.ForeignKey(Item, models.CASCADE, related_name="notes")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="notes", db_index=False)
    text = models.TextField(max_length=2_000)
    written_at = models.DateTimeField(default=timezone.now)
    read = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["worker", "item"], name="one_note_an_item")]
