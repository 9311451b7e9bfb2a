from django.urls import include, path

from tasks.api.metrics import MetricsView

urlpatterns = [
    path("api/v1/", include("tasks.api.urls")),
    path("metrics", MetricsView.as_view(), name="metrics"),
    path("", include("tasks.views.urls")),
]

handler400 = "tasks.views.errors.bad_request"
handler403 = "tasks.views.errors.forbidden"
handler404 = "tasks.views.errors.not_found"
handler500 = "tasks.views.errors.server_error"
