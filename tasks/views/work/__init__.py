"""The worker's page, and the requester's pages about what workers are shown."""

from django.urls import path

from tasks.views.work import files, materials, page, sandbox

_WORK = "work/<int:project_id>/"
_PROJECT = "projects/<int:project_id>/"
urlpatterns = [
    path(_WORK, page.work, name="work"),
    path(_WORK + "consent/", page.consent, name="consent"),
    path(_WORK + "status/", page.status, name="work-status"),
    path(_WORK + "feedback/", page.feedback, name="work-feedback"),
    path(_WORK + "items/<int:handle>/media/", files.worker_media, name="work-media"),
    path(_WORK + "items/<int:handle>/frame/", sandbox.frame_address, name="work-frame"),
    path("sandbox/<token>/", sandbox.template, name="sandbox"),
    path("sandbox/<token>/mturk/externalSubmit", sandbox.external_submit, name="sandbox-submit"),
    path("sandbox/<token>/<path:name>", sandbox.media, name="sandbox-media"),
    path(_PROJECT + "preview/", page.preview, name="preview"),
    path(_PROJECT + "media/", materials.media, name="project-media"),
    path(_PROJECT + "media/<int:item_id>/", files.owner_media, name="item-media"),
    path(_PROJECT + "privacy/", materials.privacy, name="project-privacy"),
    path(_PROJECT + "texts/", materials.texts, name="project-texts"),
    path(_PROJECT + "texts/verified.csv", materials.verified_texts, name="verified-texts"),
]
