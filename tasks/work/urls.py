from django.urls import path

from tasks.projects.pages import media
from tasks.web.addresses import HIT, PROJECT, WORK
from tasks.work import api
from tasks.work.pages import find_work, held, page, sandbox

page_routes = [
    path("work/", find_work.find_work, name="find-work"),
    path(WORK, page.work, name="work"),
    path(WORK + "consent/", page.consent, name="consent"),
    path(WORK + "status/", page.status, name="work-status"),
    path(WORK + "feedback/", page.feedback, name="work-feedback"),
    path(WORK + "items/<int:handle>/media/", media.worker_media, name="work-media"),
    path(WORK + "items/<int:handle>/frame/", sandbox.frame_address, name="work-frame"),
    path("sandbox/<token>/", sandbox.template, name="sandbox"),
    path("sandbox/<token>/mturk/externalSubmit", sandbox.external_submit, name="sandbox-submit"),
    path("sandbox/<token>/<path:name>", sandbox.media, name="sandbox-media"),
    path(PROJECT + "preview/", page.preview, name="preview"),
    path(PROJECT + "in-progress/", held.in_progress, name="in-progress"),
    path(PROJECT + "in-progress/idle/", held.take_idle_back, name="take-idle-back"),
    path(PROJECT + "in-progress/<int:assignment_id>/", held.take_back, name="take-hit-back"),
]

api_routes = [
    path(HIT + "submit/", api.SubmitView.as_view(), name="submit"),
    path(HIT + "drafts/", api.DraftsView.as_view(), name="drafts"),
    path(HIT + "leftovers/", api.LeftoversView.as_view(), name="leftovers"),
    path(HIT + "return/", api.ReturnView.as_view(), name="return"),
    path(HIT + "report/", api.ReportView.as_view(), name="report"),
    path(PROJECT + "assignments/", api.ClaimView.as_view(), name="claim"),
    path(PROJECT + "in-progress/", api.HeldListView.as_view(), name="in-progress"),
    path(
        PROJECT + "in-progress/<int:assignment_id>/", api.HeldView.as_view(), name="take-hit-back"
    ),
]
