from django.urls import path

from tasks.api import files, materials, projects, quality, work

app_name = "api"
urlpatterns = [
    path("projects/<int:project_id>/media/", materials.MediaView.as_view(), name="media"),
    path("projects/<int:project_id>/privacy/", materials.PrivacyView.as_view(), name="privacy"),
    path("projects/<int:project_id>/privacy/mask/", materials.MaskView.as_view(), name="mask"),
    path("assignments/<int:assignment_id>/submit/", work.SubmitView.as_view(), name="submit"),
    path("assignments/<int:assignment_id>/drafts/", work.DraftsView.as_view(), name="drafts"),
    path("assignments/<int:assignment_id>/return/", work.ReturnView.as_view(), name="return"),
    path("assignments/<int:assignment_id>/report/", work.ReportView.as_view(), name="report"),
    path("projects/<int:project_id>/assignments/", work.ClaimView.as_view(), name="claim"),
    path("projects/", projects.ProjectListView.as_view(), name="projects"),
    path("projects/<int:project_id>/", projects.ProjectView.as_view(), name="project"),
    path("projects/<int:project_id>/publish/", projects.PublishView.as_view(), name="publish"),
    path("projects/<int:project_id>/workers/", projects.InvitationView.as_view(), name="workers"),
    path("projects/<int:project_id>/decisions/", quality.DecisionsView.as_view(), name="decisions"),
    path("projects/<int:project_id>/grants/", quality.GrantsView.as_view(), name="grants"),
    path("projects/<int:project_id>/admission/", quality.AdmissionView.as_view(), name="admission"),
    path("projects/from-results/", files.ResultsView.as_view(), name="from-results"),
    *(
        path(f"projects/<int:project_id>/{name}/", files.FileView.as_view(content=name), name=name)
        for name in ("items", "labels", "gold", "predictions")
    ),
    path("uploads/<int:upload_id>/", files.UploadView.as_view(), name="upload"),
    path("projects/<int:project_id>/export/<str:name>", files.ExportView.as_view(), name="export"),
]
