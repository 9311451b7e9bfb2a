"""What some kinds keep beside their items: uploaded media, and written texts."""

import unicodedata
from pathlib import Path

from django.conf import settings
from django.db import models

from tasks.models.files import upload_field
from tasks.models.items import Item
from tasks.models.projects import Project
from tasks.models.work import Answer


class MediaFile(models.Model):
    """A picture or a recording from a project's zip."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="media", db_index=False)
    name = models.CharField(max_length=500)  # its path in the zip
    base_name = models.CharField(max_length=500)
    digest = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    upload = upload_field()  # if its zip was uploaded as items

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_file_a_name")]
        indexes = [models.Index(fields=["project", "base_name"], name="media_by_base_name")]

    @staticmethod
    def tidy_name(name: str) -> str:
        """One spelling for a path, whichever system wrote the zip or the cell."""
        return unicodedata.normalize("NFC", name.strip().replace("\\", "/").removeprefix("./"))

    @staticmethod
    def folder(project_id: int) -> Path:
        return Path(settings.MEDIA_ROOT) / str(project_id)

    @property
    def path(self) -> Path:
        """Named by its content, so that no name in a zip ever becomes a path."""
        return self.folder(self.project_id) / self.digest


class Verification(models.Model):
    """Links a writing project to the project in which its texts are judged."""

    writing = models.OneToOneField(Project, models.CASCADE, related_name="verification")
    judging = models.OneToOneField(Project, models.CASCADE, related_name="verifies")


class WrittenText(models.Model):
    """One field of an answer to a writing project, and the item that it became."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="texts", db_index=False)
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="texts")
    item = models.OneToOneField(Item, models.CASCADE, related_name="written")
    field = models.TextField()
    fingerprint = models.CharField(max_length=64)  # the same for texts with the same words
    pasted = models.PositiveIntegerField(default=0)  # characters, as the worker's page reported
    repeats_prompt = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["project", "fingerprint"], name="texts_by_fingerprint")]

    @property
    def text(self) -> str:
        return self.project.verified_task.texts(self.answer.value)[self.field]
