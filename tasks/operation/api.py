"""The admins' routes for jobs, the audit log and metrics."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from tasks.accounts.api.admin import SearchSerializer
from tasks.db import audit_log
from tasks.models import AuditEntry, JobStatus
from tasks.operation import job_status, metrics
from tasks.web.rest.access import AdminView
from tasks.web.rest.endpoints import endpoint


@extend_schema(exclude=True)
class MetricsView(AdminView):
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(metrics.exposition(), "text/plain; version=0.0.4; charset=utf-8")


class JobSerializer(serializers.ModelSerializer[JobStatus]):
    class Meta:
        model = JobStatus
        fields = ("name", "finished_at", "seconds", "error")


class JobsSerializer(serializers.Serializer[Any]):
    jobs = JobSerializer(many=True)
    backlog = serializers.DictField(child=serializers.IntegerField())


class DifferenceSerializer(serializers.Serializer[Any]):
    field = serializers.CharField()
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True, help_text="Long values are cut.")


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    actor = serializers.CharField(allow_null=True)
    changes = DifferenceSerializer(many=True)

    class Meta:
        model = AuditEntry
        fields = ("id", "actor", "project", "action", "detail", "changes", "created_at")


class JobsView(AdminView):
    @endpoint(reply=JobsSerializer)
    def get(self) -> Any:
        """When each periodic job last finished, and the work that is waiting."""
        return {"jobs": JobStatus.objects.order_by("name"), "backlog": job_status.backlog()}


class AuditLogView(AdminView):
    @endpoint(query=SearchSerializer, page=AuditEntrySerializer)
    def get(self) -> Any:
        """List who did what, the latest first."""
        return audit_log.find_audit_entries(self.query["q"])
