"""The admins' routes: accounts, jobs and the audit log."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks.api.access import AdminView
from tasks.api.account import AccountSerializer, ErasureSerializer
from tasks.api.bodies import queried, validated
from tasks.models import AuditEntry, JobStatus, User
from tasks.reports import operation, records
from tasks.reports.addresses import absolute_url
from tasks.services import accounts, passwords, personal_data


class SearchSerializer(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, help_text="Text to look for.")


class NewAccountSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(User.Role.values, default=User.Role.REQUESTER.value)


class AccessSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(User.Role.values)
    active = serializers.BooleanField(help_text="Whether it may sign in and use its tokens.")


class PasswordLinkSerializer(serializers.Serializer[Any]):
    link = serializers.CharField(help_text="It works once, and for three days.")


class JobSerializer(serializers.ModelSerializer[JobStatus]):
    class Meta:
        model = JobStatus
        fields = ("name", "finished_at", "seconds", "error")


class JobsSerializer(serializers.Serializer[Any]):
    jobs = JobSerializer(many=True)
    backlog = serializers.DictField(child=serializers.IntegerField())


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    actor = serializers.CharField(allow_null=True)

    class Meta:
        model = AuditEntry
        fields = ("id", "actor", "project", "action", "detail", "created_at")


class AccountListView(AdminView):
    @extend_schema(parameters=[SearchSerializer], responses=AccountSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the accounts."""
        found = records.find_accounts(queried(SearchSerializer, request)["q"])
        return self.page(found, AccountSerializer)

    @extend_schema(request=NewAccountSerializer, responses={201: AccountSerializer})
    def post(self, request: Request) -> Response:
        """Make an account. Its owner gets in by a password link."""
        body = validated(NewAccountSerializer, request)
        user = accounts.add_user(body["username"], body["role"], actor=self.user)
        return self.reply(user, AccountSerializer, 201)


class OneAccountView(AdminView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request, user_id: int) -> Response:
        """One account."""
        return self.reply(User.objects.get(pk=user_id), AccountSerializer)

    @extend_schema(request=AccessSerializer, responses=AccountSerializer)
    def patch(self, request: Request, user_id: int) -> Response:
        """Change an account's role, or disable it."""
        user = User.objects.get(pk=user_id)
        body = validated(AccessSerializer, request, partial=True)
        role, active = body.get("role", user.role), body.get("active", user.is_active)
        accounts.change_account(user, role=role, active=active, actor=self.user)
        return self.reply(user, AccountSerializer)

    @extend_schema(parameters=[ErasureSerializer], responses={204: None})
    def delete(self, request: Request, user_id: int) -> Response:
        """Erase an account for good. Its labels stay, with no name on them."""
        user = User.objects.get(pk=user_id)
        personal_data.erase(user, actor=self.user, **queried(ErasureSerializer, request))
        return Response(status=204)


class PasswordLinkView(AdminView):
    @extend_schema(request=None, responses={201: PasswordLinkSerializer})
    def post(self, request: Request, user_id: int) -> Response:
        """Make a link that sets the account's password."""
        path = passwords.reset_path(User.objects.get(pk=user_id), actor=self.user)
        return Response({"link": absolute_url(request, path)}, 201)


class JobsView(AdminView):
    @extend_schema(responses=JobsSerializer)
    def get(self, request: Request) -> Response:
        """When each periodic job last finished, and the work that is waiting."""
        state = {"jobs": JobStatus.objects.order_by("name"), "backlog": operation.backlog()}
        return self.reply(state, JobsSerializer)


class AuditLogView(AdminView):
    @extend_schema(parameters=[SearchSerializer], responses=AuditEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List who did what, the latest first."""
        found = records.find_audit_entries(queried(SearchSerializer, request)["q"])
        return self.page(found, AuditEntrySerializer)
