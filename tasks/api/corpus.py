"""Using and documenting the corpus: analyses, training data, written texts and the data card."""

from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annoplatform.analysis.identity_terms import IDENTITY_TERMS
from annoplatform.errors import InputError
from annoplatform.formats.writers import CONTENT_TYPES, stream_table
from tasks.api.access import OwnerView
from tasks.api.bodies import queried, validated
from tasks.models import Analysis, Project, WrittenText
from tasks.reports import written_texts
from tasks.reports.data_card import data_card
from tasks.reports.training import BY_AUTHOR, BY_PROMPT, Division, training_table
from tasks.services.analyses import running

_LARGEST_PREDICTIONS = 100_000_000
_WRITING_GROUPS = {"author": BY_AUTHOR, "prompt": BY_PROMPT}


class AnalysisSerializer(serializers.ModelSerializer[Analysis]):
    class Meta:
        model = Analysis
        fields = ("id", "subject", "options", "result", "error", "created_at", "finished_at")


class EvaluationSerializer(serializers.Serializer[Any]):
    predictions = serializers.FileField(help_text="A table of item, label and perhaps p_<class>.")
    against = serializers.FileField(required=False, help_text="A second system's, to compare.")
    truth = serializers.ChoiceField(["posterior", "sample", "gold"], default="posterior")
    beta = serializers.FloatField(default=1.0, min_value=0.01, max_value=100)

    def validate_predictions(self, file: Any) -> Any:
        if file.size > _LARGEST_PREDICTIONS:
            raise serializers.ValidationError("Over 100 MB. Use `annoplatform evaluate`.")
        return file

    validate_against = validate_predictions


def _column(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, help_text=help_text
    )


class AuditSerializer(serializers.Serializer[Any]):
    text = _column("The column of written text. A writing project needs none.")
    label = _column("The column of labels; by default the project's own.")  # type: ignore[assignment]
    author = _column("The column that names the author.")
    prompt = _column("The column that the text answers.")
    terms = serializers.CharField(
        default=", ".join(IDENTITY_TERMS), allow_blank=True, max_length=20_000
    )
    min_count = serializers.IntegerField(default=5, min_value=1, max_value=10**9)


class VersionPairSerializer(serializers.Serializer[Any]):
    before = serializers.IntegerField(min_value=1, max_value=10**9)
    after = serializers.IntegerField(min_value=1, max_value=10**9)


class TrainingQuerySerializer(serializers.Serializer[Any]):
    train = serializers.FloatField(default=80, min_value=0, max_value=100)
    dev = serializers.FloatField(default=10, min_value=0, max_value=100)
    test = serializers.FloatField(default=10, min_value=0, max_value=100)
    folds = serializers.IntegerField(default=5, min_value=2, max_value=100)
    group = _column("A column whose equal rows stay together; for writing also author or prompt.")
    seed = serializers.IntegerField(default=0, min_value=0)
    draws = serializers.IntegerField(default=0, min_value=0, max_value=100)
    format = serializers.ChoiceField(["csv", "jsonl"], default="csv")
    unverified = serializers.BooleanField(
        default=False, help_text="For writing: also the texts that failed or wait for judges."
    )


class WrittenTextSerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField(source="answer.item_id")
    worker = serializers.IntegerField(source="answer.worker_id")
    field = serializers.CharField()
    text = serializers.SerializerMethodField()
    verdict = serializers.ChoiceField(written_texts.VERDICTS)
    flags = serializers.SerializerMethodField()

    def get_text(self, written: WrittenText) -> str:
        return written.answer.value["texts"][written.field]

    def get_flags(self, written: WrittenText) -> list[str]:
        return written_texts.flags(written)


_STARTED = {201: AnalysisSerializer, 202: AnalysisSerializer}


def _start(project: Project, subject: str, options: dict[str, Any], *files: bytes) -> Response:
    analysis = running.start(project, subject, options, files)
    return Response(AnalysisSerializer(analysis).data, 201 if analysis.finished_at else 202)


def _check_column(project: Project, field: str, name: str, *, needed: bool = False) -> None:
    if (name or needed) and name not in project.columns:
        raise InputError(f"Name one of the columns: {', '.join(project.columns)}.", field=field)


class EvaluateView(OwnerView):
    parser_classes = (MultiPartParser,)

    @extend_schema(request=EvaluationSerializer, responses=_STARTED)
    def post(self, request: Request, project_id: int) -> Response:
        """Score a system's predictions. After a 202, follow it at `analyses/{id}/`."""
        options = dict(validated(EvaluationSerializer, request))
        files = [options.pop(name) for name in ("predictions", "against") if name in options]
        options["names"] = [file.name for file in files]
        contents = [file.read() for file in files]
        return _start(self.project, Analysis.Subject.EVALUATION, options, *contents)


class AuditView(OwnerView):
    @extend_schema(request=AuditSerializer, responses={202: AnalysisSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Look for artefacts and stereotypes in the texts. Follow it at `analyses/{id}/`."""
        options, writing = validated(AuditSerializer, request), self.project.kind == "writing"
        for role in ("text", "label", "author", "prompt"):
            _check_column(self.project, role, options[role], needed=role == "text" and not writing)
        return _start(self.project, Analysis.Subject.AUDIT, options)


class CompareVersionsView(OwnerView):
    @extend_schema(request=VersionPairSerializer, responses=_STARTED)
    def post(self, request: Request, project_id: int) -> Response:
        """Compare the accuracy of the work done under two versions of the instructions."""
        pair = validated(VersionPairSerializer, request)
        return _start(self.project, Analysis.Subject.VERSIONS, pair)


class AnalysisListView(OwnerView):
    @extend_schema(responses=AnalysisSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the recent evaluations, audits and comparisons of versions."""
        rows = self.project.analyses.defer("first_file", "second_file").order_by("pk")
        return self.page(rows, AnalysisSerializer)


class AnalysisView(OwnerView):
    @extend_schema(responses=AnalysisSerializer)
    def get(self, request: Request, project_id: int, analysis_id: int) -> Response:
        """One analysis. Once it has `finished_at`, it has a result or an error."""
        rows = self.project.analyses.defer("first_file", "second_file")
        return self.reply(rows.get(pk=analysis_id), AnalysisSerializer)


class TrainingView(OwnerView):
    @extend_schema(
        parameters=[TrainingQuerySerializer], responses={(200, "*/*"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, project_id: int) -> StreamingHttpResponse:
        """Stream a table for training: soft labels, splits, folds and drawn labellings."""
        asked = queried(TrainingQuerySerializer, request)
        group = _WRITING_GROUPS.get(asked["group"]) if self.project.kind == "writing" else None
        if group is None:
            _check_column(self.project, "group", group := asked["group"])
        shares = {part: asked[part] for part in ("train", "dev", "test")}
        division = Division(shares, asked["folds"], group, asked["seed"])
        table = training_table(
            self.project, division, asked["draws"], unverified=asked["unverified"]
        )
        content_type = CONTENT_TYPES[asked["format"]]
        return StreamingHttpResponse(stream_table(asked["format"], *table), content_type)


class DataCardView(OwnerView):
    @extend_schema(responses={(200, "text/markdown"): OpenApiTypes.STR})
    def get(self, request: Request, project_id: int) -> HttpResponse:
        """The data card, in Markdown."""
        return HttpResponse(data_card(self.project), "text/markdown; charset=utf-8")


class TextListView(OwnerView):
    @extend_schema(responses=WrittenTextSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List a writing project's texts, with their verdicts."""
        rows = written_texts.texts(self.project) if self.project.kind == "writing" else []
        return self.page(rows, WrittenTextSerializer)
