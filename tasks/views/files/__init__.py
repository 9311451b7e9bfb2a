"""Files in and out."""

from django.urls import path

from tasks.views.files import exports, uploads

_PROJECT = "projects/<int:project_id>/"
urlpatterns = [
    path("projects/from-results/", uploads.from_results, name="from-results"),
    path(_PROJECT + "upload/", uploads.choose_file, name="upload"),
    path("uploads/<int:upload_id>/", uploads.follow, name="follow-upload"),
    path(_PROJECT + "export/", exports.catalogue, name="exports"),
    path(_PROJECT + "export/<str:name>", exports.file, name="export"),
]
