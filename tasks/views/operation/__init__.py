"""Running the installation."""

from django.urls import path

from tasks.views.operation import admin, health

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("readyz", health.readyz, name="readyz"),
    path("admin/accounts/", admin.account_list, name="admin-accounts"),
    path("admin/accounts/<int:user_id>/", admin.account, name="admin-account"),
    path("admin/jobs/", admin.jobs, name="admin-jobs"),
    path("admin/log/", admin.audit_log, name="admin-log"),
]
