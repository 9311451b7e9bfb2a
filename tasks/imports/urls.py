from django.urls import path

from tasks.editing.pages.take_back import take_back
from tasks.imports import api, pages
from tasks.web.addresses import PROJECT

page_routes = [
    path("projects/from-results/", pages.from_results, name="from-results"),
    path(PROJECT + "upload/", pages.choose_file, name="upload"),
    path(PROJECT + "uploads/<int:upload_id>/take-back/", take_back, name="take-back"),
    path("uploads/<int:upload_id>/", pages.follow, name="follow-upload"),
]

api_routes = [
    path("projects/from-results/", api.ResultsView.as_view(), name="from-results"),
    path("uploads/<int:upload_id>/", api.UploadView.as_view(), name="upload"),
    path(PROJECT + "uploads/", api.UploadListView.as_view(), name="uploads"),
    path(PROJECT + "labels/", api.FileView.as_view(content="labels"), name="labels"),
    path(PROJECT + "gold/", api.FileView.as_view(content="gold"), name="gold"),
    path(PROJECT + "predictions/", api.FileView.as_view(content="predictions"), name="predictions"),
]
