"""Who may call a route. Every view states its `rule`, and a test holds it to that."""

from typing import cast

from rest_framework.request import Request
from rest_framework.views import APIView

from tasks.models import Project, User
from tasks.reports.visibility import managed_projects
from tasks.services.errors import NotAllowed


class SignedInView(APIView):
    rule = "signed-in"

    @property
    def user(self) -> User:
        return cast(User, self.request.user)


class RequesterView(SignedInView):
    rule = "requester"

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not self.user.is_requester:
            raise NotAllowed("Only requesters may do this.")


class AdminView(SignedInView):
    rule = "admin"

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not self.user.is_admin:
            raise NotAllowed("Only admins may do this.")


class OwnerView(RequesterView):
    """For routes under `projects/<project_id>/`. Another's project is not found."""

    rule = "owner"
    project: Project

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.project = managed_projects(self.user).get(pk=self.kwargs["project_id"])


class WorkerView(SignedInView):
    """The services that these call find only the user's own work."""

    rule = "worker"
