from django.conf import settings
from django.db import models
from django.utils import timezone


class Lease(models.Model):
    """The right to do one piece of background work. It lapses if its holder dies."""

    name = models.CharField(max_length=100, primary_key=True)
    holder = models.CharField(max_length=32)
    expires_at = models.DateTimeField()


class JobStatus(models.Model):
    name = models.CharField(max_length=100, primary_key=True)
    finished_at = models.DateTimeField()
    seconds = models.FloatField()
    error = models.TextField(blank=True)


class AuditEntry(models.Model):
    """Something that a person did, or the platform where there is no actor."""

    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    project = models.ForeignKey("Project", models.SET_NULL, null=True, related_name="audit_entries")
    subject = models.ForeignKey(  # the account that `detail` names, so that erasing can find it
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    action = models.CharField(max_length=64)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
