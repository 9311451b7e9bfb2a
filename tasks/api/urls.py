from django.urls import path

from tasks.api import projects, work

app_name = "api"
urlpatterns = [
    path("assignments/<int:assignment_id>/submit/", work.SubmitView.as_view(), name="submit"),
    path("assignments/<int:assignment_id>/drafts/", work.DraftsView.as_view(), name="drafts"),
    path("assignments/<int:assignment_id>/return/", work.ReturnView.as_view(), name="return"),
    path("assignments/<int:assignment_id>/report/", work.ReportView.as_view(), name="report"),
    path("projects/<int:project_id>/assignments/", work.ClaimView.as_view(), name="claim"),
    path("projects/", projects.ProjectListView.as_view(), name="projects"),
    path("projects/<int:project_id>/", projects.ProjectView.as_view(), name="project"),
    path("projects/<int:project_id>/publish/", projects.PublishView.as_view(), name="publish"),
    path("projects/<int:project_id>/workers/", projects.InvitationView.as_view(), name="workers"),
]
