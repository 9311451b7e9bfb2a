from django.db import models
from django.utils import timezone

from tasks.models.people import Worker
from tasks.models.projects import Project
from tasks.models.work import Assignment


class LedgerEntry(models.Model):
    """An amount owed to a worker. Entries are only ever added."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="ledger")
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="ledger")
    assignment = models.ForeignKey(Assignment, models.PROTECT, null=True, related_name="ledger")
    key = models.CharField(max_length=100, unique=True)
    micros = models.BigIntegerField()  # millionths of the currency; SQLite sums decimals as floats
    created_at = models.DateTimeField(default=timezone.now)
