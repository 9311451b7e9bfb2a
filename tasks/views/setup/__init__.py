"""Making a project, and running it."""

from django.urls import path

from tasks.views.setup import invitations, lifecycle, settings

_PROJECT = "projects/<int:project_id>/"
urlpatterns = [
    path("projects/new/", settings.new_project, name="new-project"),
    path(_PROJECT + "setup/", lifecycle.checklist, name="setup"),
    path(_PROJECT + "setup/task/", settings.task_settings, name="task-settings"),
    path(_PROJECT + "setup/work/", settings.work_settings, name="work-settings"),
    path(_PROJECT + "status/", lifecycle.change_status, name="change-status"),
    path(_PROJECT + "invitations/", invitations.invitations, name="invitations"),
    path(_PROJECT + "invitations/link/", invitations.replace_link, name="replace-link"),
    path(_PROJECT + "invitations/<int:token_id>/", invitations.revoke, name="revoke-invitation"),
]
