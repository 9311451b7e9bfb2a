from django.urls import path

from tasks.projects import api
from tasks.projects.pages import media, privacy
from tasks.web.addresses import PROJECT

page_routes = [
    path(PROJECT + "media/", media.media, name="project-media"),
    path(PROJECT + "media/<int:item_id>/", media.owner_media, name="item-media"),
    path(PROJECT + "privacy/", privacy.privacy, name="project-privacy"),
]

api_routes = [
    path(PROJECT + "media/", api.MediaView.as_view(), name="media"),
    path(PROJECT + "privacy/", api.PrivacyView.as_view(), name="privacy"),
    path(PROJECT + "changes/", api.ChangeListView.as_view(), name="changes"),
    path(PROJECT + "privacy/mask/", api.MaskView.as_view(), name="mask"),
]
