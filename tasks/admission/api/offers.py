"""What a worker sees before a HIT: the projects open to them, and their terms."""

from typing import Any

from rest_framework import serializers

from tasks.accounts.visibility import WORK_ORDERS, open_projects
from tasks.admission import joining
from tasks.models import Project
from tasks.web.rest.access import SignedInView, WorkerView
from tasks.web.rest.endpoints import endpoint
from tasks.web.rest.time_limit import TimeLimitField
from tasks.work.offers import with_work_for


class OfferSerializer(serializers.ModelSerializer[Project]):
    requester = serializers.CharField(source="owner")
    time_limit_seconds = TimeLimitField()

    class Meta:
        model = Project
        fields = (
            *("id", "name", "requester", "kind", "question", "keywords", "reward", "currency"),
            *("items_per_hit", "time_limit_seconds", "revisable"),
        )


class TermsSerializer(OfferSerializer):
    widget = serializers.DictField(source="task.widget", help_text="Such as the choices.")

    class Meta:
        model = Project
        fields = (*OfferSerializer.Meta.fields, "instructions", "consent", "widget")


class OfferQuerySerializer(serializers.Serializer[Any]):
    keyword = serializers.CharField(default="", allow_blank=True)
    least = serializers.FloatField(default=0, min_value=0, max_value=10**6, help_text="A HIT.")
    order = serializers.ChoiceField(list(WORK_ORDERS), default="pay")
    available = serializers.BooleanField(
        default=False, help_text="Only those that have a HIT for you now."
    )


class OfferListView(SignedInView):
    @endpoint(query=OfferQuerySerializer, page=OfferSerializer)
    def get(self) -> Any:
        """List the open projects that you have joined or may join."""
        available = self.query.pop("available")
        projects = open_projects(self.user, **self.query)
        return with_work_for(self.user, projects) if available else projects


class TermsView(WorkerView):
    @endpoint(reply=TermsSerializer)
    def get(self, project_id: int) -> Any:
        """A project's instructions, and what you are asked to agree to."""
        worker = joining.worker_for(Project.objects.get(pk=project_id), self.user)
        if worker.invitation_revoked:
            raise joining.not_invited_any_more(worker.project)
        return worker.project


class ConsentView(WorkerView):
    @endpoint()
    def post(self, project_id: int) -> None:
        """Agree to the project's `consent` text."""
        joining.consent(joining.worker_for(Project.objects.get(pk=project_id), self.user))
