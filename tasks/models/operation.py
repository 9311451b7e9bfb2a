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


class Setback(models.Model):
    """A short job's failure for one project. It stands until that work next succeeds."""

    class Job(models.TextChoices):
        LIVE = "update-scores", "Scoring new labels as they come"
        HAND_OVER = "hand-over-scores", "Passing new labels to the next fit"
        EXPIRY = "expire-holds", "Freeing the items of overdue HITs"
        TEXTS = "forward-texts", "Sending texts to their judges"
        QUOTAS = "change-quotas", "Applying the new number of labels"
        ORDER = "place-items", "Putting reopened items in order"
        CHANGES = "bulk-changes", "A change to many items"
        EVENTS = "notice-events", "Looking for what to tell the webhooks"
        PAY = "pay", "Approving HITs and settling bonuses"

    project = models.ForeignKey("Project", models.CASCADE, related_name="setbacks")
    job = models.CharField(max_length=100)  # no `choices`, so that a new job needs no migration
    error = models.TextField()
    failures = models.PositiveIntegerField()  # in a row
    retry_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "project"], name="one_setback_a_job")]

    def __str__(self) -> str:
        work = dict(self.Job.choices).get(self.job, f"The job {self.job}")
        return f"{work} failed, and will be tried again. {self.error}"


class AuditEntry(models.Model):
    """Something that a person did, or the platform where there is no actor."""

    actor = models.ForeignKey("User", models.SET_NULL, null=True, related_name="+")
    project = models.ForeignKey("Project", models.SET_NULL, null=True, related_name="audit_entries")
    subject = models.ForeignKey(  # the account that `detail` names, so that erasing can find it
        "User", models.SET_NULL, null=True, related_name="+"
    )
    action = models.CharField(max_length=64)
    detail = models.TextField(blank=True)
    changes = models.JSONField(default=list, db_default=[])  # each is {field, before, after}
    created_at = models.DateTimeField(default=timezone.now)


class KeptReply(models.Model):
    """The reply to a call with an idempotency key. It may hold a token, so it is encrypted."""

    user = models.ForeignKey("User", models.CASCADE, related_name="+")
    key_digest = models.CharField(max_length=64, unique=True)
    request_digest = models.CharField(max_length=64)
    sealed = models.TextField(blank=True)  # empty while the call is under way
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
