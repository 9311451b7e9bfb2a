"""Who may work, what is decided about them, and how many labels are needed."""

from django.urls import path

from tasks.views.quality import decisions, planner, settings

_PROJECT = "projects/<int:project_id>/"
urlpatterns = [
    path(_PROJECT + "quality/", settings.quality, name="quality"),
    path(_PROJECT + "qualifications/", settings.qualifications, name="qualifications"),
    path(_PROJECT + "planner/", planner.planner, name="planner"),
    path(_PROJECT + "decisions/", decisions.decisions, name="decisions"),
    path(_PROJECT + "decisions/proposed/", decisions.answer_all, name="answer-proposals"),
    path(_PROJECT + "workers/<int:worker_id>/decide/", decisions.decide, name="decide"),
    path(_PROJECT + "workers/<int:worker_id>/qualify/", decisions.qualify, name="qualify"),
]
