"""Qualifications, and who may work on a project."""

from functools import partial
from typing import Any

from rest_framework import serializers

from tasks.admission import qualifications, shared_qualifications
from tasks.db import locks
from tasks.db.validation import longest
from tasks.models import Qualification
from tasks.setup import projects
from tasks.web.rest.access import OwnerView, RequesterView
from tasks.web.rest.endpoints import endpoint


class QualificationSerializer(serializers.ModelSerializer[Qualification]):
    class Meta:
        model = Qualification
        fields = ("id", "name")


class GrantSerializer(serializers.Serializer[Any]):
    worker = serializers.CharField(help_text="The worker's name.")
    qualification = serializers.CharField(max_length=longest(Qualification, "name"))
    held = serializers.BooleanField(default=True)


class AdmissionSerializer(serializers.Serializer[Any]):
    """Qualifications go by name, and are made if they are new."""

    required = serializers.ListField(child=serializers.CharField(), default=list)  # type: ignore[assignment]
    barring = serializers.ListField(child=serializers.CharField(), default=list)
    allow_list = serializers.ListField(child=serializers.CharField(), default=list)
    block_list = serializers.ListField(child=serializers.CharField(), default=list)
    test_qualification = serializers.CharField(default=None, allow_null=True)
    earned_qualification = serializers.CharField(default=None, allow_null=True)


class QualificationListView(RequesterView):
    @endpoint(page=QualificationSerializer)
    def get(self) -> Any:
        """List your qualifications."""
        return self.user.qualifications.all()


class GrantsView(OwnerView):
    @endpoint(body=GrantSerializer, reply=GrantSerializer)
    def post(self) -> Any:
        """Grant or revoke a qualification."""
        worker = self.project.workers.named(self.body["worker"])
        qualification = shared_qualifications.named(
            self.project, self.body["qualification"], actor=self.user
        )
        qualifications.set_held(worker, qualification, self.body["held"], actor=self.user)
        return self.body


class AdmissionView(OwnerView):
    @endpoint(reply=AdmissionSerializer)
    def get(self) -> Any:
        """The project's requirements and lists, and the qualifications that it grants."""
        return qualifications.admission_of(self.project)

    @endpoint(body=AdmissionSerializer, reply=AdmissionSerializer)
    def put(self) -> Any:
        """Replace them all."""
        rules, named = (
            self.body,
            partial(shared_qualifications.named, self.project, actor=self.user),
        )
        with locks.transaction():
            for field in ("required", "barring"):
                rules[field] = [named(name) for name in rules[field]]
            for field in qualifications.GRANTS:
                rules[field] = rules[field] and named(rules[field])
            projects.update_admission(self.project, actor=self.user, **rules)
        return qualifications.admission_of(self.project)
