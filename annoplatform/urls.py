from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("tasks.api.urls")),
    path("", include("tasks.views.urls")),
]

handler400 = "tasks.views.errors.bad_request"
handler403 = "tasks.views.errors.forbidden"
handler404 = "tasks.views.errors.not_found"
handler500 = "tasks.views.errors.server_error"
