"""The worker's routes."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks.api.access import WorkerView
from tasks.models import Project
from tasks.reports.assignments import deadline, shown_assignment
from tasks.services import claiming, joining, submitting

MAX_SECONDS = 7 * 24 * 3600


class EntrySerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField(help_text="The `id` that the assignment gave the item.")
    value = serializers.JSONField(required=False, allow_null=True)
    seconds = serializers.FloatField(
        required=False, allow_null=True, min_value=0, max_value=MAX_SECONDS
    )
    skipped = serializers.BooleanField(required=False)
    partial = serializers.BooleanField(  # type: ignore[assignment]
        required=False, help_text="A draft that is not to be kept as an answer if time runs out."
    )


class AnswersSerializer(serializers.Serializer[Any]):
    answers = EntrySerializer(many=True)


class ReportSerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField()
    text = serializers.CharField(max_length=2_000)


def validated(serializer: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    parsed = serializer(data=request.data)
    parsed.is_valid(raise_exception=True)
    return parsed.validated_data


class ClaimView(WorkerView):
    def post(self, request: Request, project_id: int) -> Response:
        worker = joining.worker_for(Project.objects.get(pk=project_id), self.user)
        claim = claiming.claim(worker)
        if claim is None:
            return Response(status=204)
        body = shown_assignment(claim.assignment, claim.items)
        return Response(body, status=201 if claim.created else 200)


class SubmitView(WorkerView):
    def post(self, request: Request, assignment_id: int) -> Response:
        entries = validated(AnswersSerializer, request)["answers"]
        claim = submitting.submit(self.user, assignment_id, entries)
        return Response({"next": claim and shown_assignment(claim.assignment, claim.items)})


class DraftsView(WorkerView):
    def post(self, request: Request, assignment_id: int) -> Response:
        entries = validated(AnswersSerializer, request)["answers"]
        return Response(deadline(submitting.save_drafts(self.user, assignment_id, entries)))


class ReturnView(WorkerView):
    def post(self, request: Request, assignment_id: int) -> Response:
        submitting.return_assignment(self.user, assignment_id)
        return Response({})


class ReportView(WorkerView):
    def post(self, request: Request, assignment_id: int) -> Response:
        report = validated(ReportSerializer, request)
        submitting.report_problem(self.user, assignment_id, report["item"], report["text"])
        return Response({})
