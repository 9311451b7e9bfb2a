"""The dashboards: a project's overview, its workers and its model."""

from django.urls import path

from tasks.views.dashboards import model, overview, worker, workers

_PROJECT = "projects/<int:project_id>/"
urlpatterns = [
    path(_PROJECT, overview.overview, name="project"),
    path(_PROJECT + "model/", model.model, name="model"),
    path(_PROJECT + "model/sample/", model.sample, name="run-gibbs"),
    path(_PROJECT + "model/compare/", model.compare, name="compare-models"),
    path(_PROJECT + "workers/", workers.project_workers, name="workers"),
    path(_PROJECT + "workers/compare/", worker.compare, name="compare-workers"),
    path(_PROJECT + "workers/<int:worker_id>/", worker.worker, name="worker"),
    path("workers/", workers.all_workers, name="all-workers"),
]
