from django.conf import settings
from django.db import models
from django.utils import timezone


class KeptReply(models.Model):
    """The reply to a call with an idempotency key. It may hold a token, so it is encrypted."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key_digest = models.CharField(max_length=64, unique=True)
    request_digest = models.CharField(max_length=64)
    sealed = models.TextField(blank=True)  # empty while the call is under way
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
