"""The requester's routes for a project itself."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annoplatform.kinds import KINDS
from tasks.api.access import OwnerView, RequesterView
from tasks.api.work import validated
from tasks.models import Project
from tasks.reports import progress
from tasks.services import joining, projects


class ProjectSerializer(serializers.ModelSerializer[Project]):
    config = serializers.DictField(required=False)
    display = serializers.ListField(child=serializers.CharField(), required=False)
    labels = serializers.SerializerMethodField()
    scored_labels = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = (
            *("id", "name", "kind", "config", "question", "instructions", "consent", "keywords"),
            *("columns", "display", "status", "access", "labels_per_item", "items_per_hit"),
            *("reward", "currency", "time_limit_seconds", "model", "labels", "scored_labels"),
            *("stop_spammers", "gold_rate", "share_cap", "training_items", "explanation_column"),
            *("test_items", "pass_mark", "test_tries", "test_reward", "adaptive"),
            *("target_confidence", "least_labels", "most_labels", "mean_labels"),
            *("head_start_seconds", "link_joins_a_day", "link_joins_an_address", "link_paid_tests"),
        )
        read_only_fields = ("columns", "status")

    def get_labels(self, project: Project) -> int:
        return progress.stored_labels(project)

    def get_scored_labels(self, project: Project) -> int:
        run = progress.current_run(project)
        return run.n_labels if run else 0


class InvitationSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=joining.MAX_NAME_LENGTH)


def _kind_settings(kind: str, body: Mapping[str, Any]) -> dict[str, Any]:
    """A kind's settings may stand beside the project's own, as `choices` does."""
    names = [setting.name for setting in KINDS[kind].settings] if kind in KINDS else []
    return {name: body[name] for name in names if name in body}


class ProjectListView(RequesterView):
    def post(self, request: Request) -> Response:
        fields = validated(ProjectSerializer, request)
        fields["config"] = _kind_settings(fields["kind"], request.data) | fields.get("config", {})
        project = projects.create_project(self.user, **fields)
        return Response(ProjectSerializer(project).data, status=201)


class ProjectView(OwnerView):
    def get(self, request: Request, project_id: int) -> Response:
        return Response(ProjectSerializer(self.project).data)


class PublishView(OwnerView):
    def post(self, request: Request, project_id: int) -> Response:
        projects.publish(self.project, actor=self.user)
        return Response(ProjectSerializer(self.project).data)


class InvitationView(OwnerView):
    def post(self, request: Request, project_id: int) -> Response:
        name = validated(InvitationSerializer, request)["name"]
        worker, secret = joining.invite(self.project, name, actor=self.user)
        path = reverse("invitation", args=[secret])
        link = (
            settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
        )
        return Response({"name": worker.name, "link": link, "token": secret}, status=201)
