"""Adjudication, workers' reports, the random gold sample, and versions of the instructions."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annoplatform.analysis.results import plain
from tasks.api.access import OwnerView
from tasks.api.bodies import queried, validated
from tasks.api.items import ItemSerializer, RulingSerializer
from tasks.models import InstructionVersion, ProblemReport, SampledItem
from tasks.reports import adjudication
from tasks.reports.gold_sample import SampleReport, sample_report
from tasks.services import gold_sample, rulings


class QueueSerializer(serializers.Serializer[Any]):
    queue = serializers.ChoiceField(adjudication.QUEUES, default="uncertain")


class UnitLabelsSerializer(serializers.Serializer[Any]):
    labels = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        allow_null=True,
        help_text='One for each unit, as in ["yes"]. Null says that no one answer is right.',
    )


class NewRulingSerializer(UnitLabelsSerializer):
    note = serializers.CharField(default="", allow_blank=True, max_length=2_000)
    as_example = serializers.BooleanField(default=False, help_text="Add it to the instructions.")


class ProblemSerializer(serializers.ModelSerializer[ProblemReport]):
    class Meta:
        model = ProblemReport
        fields = ("id", "item", "worker", "text", "created_at", "resolved_at")


class DrawSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(min_value=1, max_value=gold_sample.LARGEST)


class SampledSerializer(serializers.ModelSerializer[SampledItem]):
    name = serializers.CharField(source="item.name")
    data = serializers.DictField(source="item.data")  # type: ignore[assignment]

    class Meta:
        model = SampledItem
        fields = ("item", "name", "data", "labels", "labelled_at")


class MissSerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField(source="item.pk")
    gold = serializers.CharField()
    estimate = serializers.CharField()


class SampleReportSerializer(serializers.Serializer[Any]):
    drawn = serializers.IntegerField()
    labelled = serializers.IntegerField()
    unclear = serializers.IntegerField()
    compared = serializers.IntegerField(help_text="How many of them workers have labelled too.")
    check = serializers.SerializerMethodField(help_text="The corpus's accuracy on those.")
    prevalence = serializers.SerializerMethodField()
    misses = MissSerializer(many=True)

    def get_check(self, report: SampleReport) -> dict[str, Any] | None:
        return plain(asdict(report.check)) if report.check else None

    def get_prevalence(self, report: SampleReport) -> dict[str, Any]:
        return {name: plain(asdict(share)) for name, share in report.prevalence.items()}


class VersionSerializer(serializers.ModelSerializer[InstructionVersion]):
    class Meta:
        model = InstructionVersion
        fields = ("number", "question", "instructions", "created_at")


class QueueView(OwnerView):
    @extend_schema(parameters=[QueueSerializer], responses=ItemSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the items that need a ruling, the most pressing first."""
        name = queried(QueueSerializer, request)["queue"]
        return self.page(adjudication.queue(self.project, name), ItemSerializer)


class RulingView(OwnerView):
    @extend_schema(request=NewRulingSerializer, responses=RulingSerializer)
    def put(self, request: Request, project_id: int, item_id: int) -> Response:
        """Fix an item's label, or mark it ambiguous."""
        item, body = self.project.items.get(pk=item_id), validated(NewRulingSerializer, request)
        return self.reply(rulings.rule(item, actor=self.user, **body), RulingSerializer)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, item_id: int) -> Response:
        """Undo the ruling."""
        rulings.undo(self.project.items.get(pk=item_id), actor=self.user)
        return Response(status=204)


class ProblemListView(OwnerView):
    @extend_schema(responses=ProblemSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the problems that workers have reported with items."""
        return self.page(self.project.problem_reports.order_by("pk"), ProblemSerializer)


class DismissView(OwnerView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, project_id: int, item_id: int) -> Response:
        """Mark an item's reports as resolved, with no ruling."""
        rulings.dismiss_reports(self.project.items.get(pk=item_id), actor=self.user)
        return Response(status=204)


class SampleView(OwnerView):
    @extend_schema(responses=SampledSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the random sample. Label it in this order, so that half of it is random too."""
        rows = self.project.sample.select_related("item").order_by("pk")
        return self.page(rows, SampledSerializer)

    @extend_schema(request=DrawSerializer, responses={201: DrawSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Draw more items. The reply says how many there were to draw."""
        size = validated(DrawSerializer, request)["size"]
        return Response({"size": gold_sample.draw(self.project, size, actor=self.user)}, 201)


class SampledView(OwnerView):
    @extend_schema(request=UnitLabelsSerializer, responses=SampledSerializer)
    def put(self, request: Request, project_id: int, item_id: int) -> Response:
        """Label a sampled item, which makes it gold."""
        sampled = self.project.sample.get(item=item_id)
        gold_sample.label(sampled, validated(UnitLabelsSerializer, request)["labels"])
        return self.reply(sampled, SampledSerializer)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, item_id: int) -> Response:
        """Take back a sampled item's label."""
        gold_sample.unlabel(self.project.sample.get(item=item_id))
        return Response(status=204)


class SampleReportView(OwnerView):
    @extend_schema(responses=SampleReportSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Check the corpus against the sample."""
        return self.reply(sample_report(self.project), SampleReportSerializer)


class VersionListView(OwnerView):
    @extend_schema(responses=VersionSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the versions of the question and instructions."""
        return self.page(self.project.instruction_versions.order_by("number"), VersionSerializer)
