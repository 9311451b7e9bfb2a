"""Invitations to a project."""

from typing import Any

from rest_framework import serializers

from tasks.accounts.api.account import TokenSerializer
from tasks.admission import joining
from tasks.models import Token
from tasks.web.rest.access import OwnerView
from tasks.web.rest.endpoints import endpoint


class InviteeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=joining.MAX_NAME_LENGTH)


class NewInvitationSerializer(InviteeSerializer):
    remove_password = serializers.BooleanField(
        default=False,
        help_text="Remove their password, if a link of theirs to the project was revoked.",
    )


class InvitationSerializer(InviteeSerializer):
    id = serializers.IntegerField(help_text="The worker's.")
    link = serializers.CharField(help_text="Signs the worker in. It is shown only this once.")
    token = serializers.CharField(help_text="The link's secret, which is their API token too.")


class InvitationListView(OwnerView):
    @endpoint(page=TokenSerializer)
    def get(self) -> Any:
        """List the invitations whose links still work."""
        live = Token.objects.filter(project=self.project, revoked_at=None)
        return live.order_by("pk")


class InvitationView(OwnerView):
    @endpoint()
    def delete(self, token_id: int) -> None:
        """Revoke an invitation, and end its sessions. With their last goes their work here."""
        token = Token.objects.get(project=self.project, pk=token_id)
        joining.revoke_invitation(token, actor=self.user)
