"""Uploading media, the scan and masking of personal data, and changes under way."""

from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser

from annoplatform.kinds.privacy import CATEGORIES
from tasks.models import BulkChange
from tasks.projects import bulk_changes
from tasks.projects.media_zips import store_zip
from tasks.projects.privacy import findings, mask_items
from tasks.web.rest.access import OwnerView
from tasks.web.rest.endpoints import endpoint


class ZipSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A zip of pictures and recordings.")


class StoredMediaSerializer(serializers.Serializer[Any]):
    files = serializers.IntegerField()
    ignored = serializers.ListField(child=serializers.CharField())


class FindingSerializer(serializers.Serializer[Any]):
    item = serializers.CharField()
    column = serializers.CharField()
    category = serializers.CharField()
    text = serializers.CharField()


class FindingsSerializer(serializers.Serializer[Any]):
    items = serializers.IntegerField(help_text="How many items have a finding.")
    earlier = serializers.IntegerField(help_text="How many withdrawn or replaced texts have one.")
    counts = serializers.DictField(child=serializers.IntegerField())
    examples = FindingSerializer(many=True)


class MaskSerializer(serializers.Serializer[Any]):
    categories = serializers.ListField(
        child=serializers.ChoiceField(CATEGORIES), default=list(CATEGORIES), min_length=1
    )


class MaskedSerializer(serializers.Serializer[Any]):
    items = serializers.IntegerField(help_text="How many items changed.")


class BulkChangeSerializer(serializers.ModelSerializer[BulkChange]):
    percent = serializers.IntegerField()
    finished = serializers.BooleanField(source="is_finished")
    cancelled = serializers.BooleanField(source="was_cancelled")
    trouble = serializers.SerializerMethodField(help_text="Why it is not getting on, or empty.")

    class Meta:
        model = BulkChange
        fields = (
            *("id", "action", "title", "done", "total", "percent", "finished", "trouble"),
            *("cancelled", "created_at"),
        )

    def get_trouble(self, change: BulkChange) -> str:
        return bulk_changes.trouble(change)


class ChangeListView(OwnerView):
    @endpoint(page=BulkChangeSerializer)
    def get(self) -> Any:
        """The changes to many items, newest first, with how far each has got."""
        return BulkChange.objects.touching(self.project.pk).order_by("-pk")


class CancelSerializer(serializers.Serializer[Any]):
    change = serializers.IntegerField(min_value=1, max_value=2**63 - 1, help_text="Its `id`.")


class CancelChangeView(OwnerView):
    @endpoint(body=CancelSerializer, reply=BulkChangeSerializer)
    def post(self) -> Any:
        """End the change whose turn it is. What it has done stays."""
        return bulk_changes.cancel(self.project, self.body["change"], actor=self.user)


class MediaView(OwnerView):
    parser_classes = [MultiPartParser]

    @endpoint(body=ZipSerializer, reply=StoredMediaSerializer, status=201)
    def post(self) -> Any:
        """Store the pictures and recordings that the items name."""
        return store_zip(self.project, self.body["file"], actor=self.user)


class PrivacyView(OwnerView):
    @endpoint(reply=FindingsSerializer)
    def get(self) -> Any:
        """Scan what workers would see for emails, phone numbers and card numbers."""
        return findings(self.project)


class MaskView(OwnerView):
    @endpoint(body=MaskSerializer, reply=MaskedSerializer)
    def post(self) -> Any:
        """Overwrite what the scan finds. This cannot be undone."""
        return {"items": mask_items(self.project, self.body["categories"], actor=self.user)}
