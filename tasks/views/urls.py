"""Each area of the site keeps its routes in its own package, as `urlpatterns`."""

from django.urls import include, path

urlpatterns = [
    path("", include("tasks.views.entry")),
    path("", include("tasks.views.dashboards")),
    path("", include("tasks.views.setup")),
    path("", include("tasks.views.quality")),
    path("", include("tasks.views.pay")),
    path("", include("tasks.views.files")),
    path("", include("tasks.views.items")),
    path("", include("tasks.views.corpus")),
    path("", include("tasks.views.account")),
    path("", include("tasks.views.operation")),
    path("", include("tasks.views.work")),
]
