from django.urls import path

from tasks.projects import api
from tasks.projects.pages import cancelling, media, privacy
from tasks.web.addresses import PROJECT

page_routes = [
    path(PROJECT + "media/", media.media, name="project-media"),
    path(PROJECT + "media/<int:item_id>/", media.owner_media, name="item-media"),
    path(PROJECT + "privacy/", privacy.privacy, name="project-privacy"),
    path(PROJECT + "changes/cancel/", cancelling.cancel, name="cancel-change"),
]

api_routes = [
    path(PROJECT + "media/", api.MediaView.as_view(), name="media"),
    path(PROJECT + "privacy/", api.PrivacyView.as_view(), name="privacy"),
    path(PROJECT + "changes/", api.ChangeListView.as_view(), name="changes"),
    path(PROJECT + "changes/cancel/", api.CancelChangeView.as_view(), name="cancel-change"),
    path(PROJECT + "privacy/mask/", api.MaskView.as_view(), name="mask"),
]
