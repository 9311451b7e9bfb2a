"""A person's own account."""

from django.urls import path

from tasks.views.account import pages

urlpatterns = [
    path("account/", pages.account, name="account"),
    path("account/tokens/", pages.new_token, name="new-token"),
    path("account/tokens/<int:token_id>/", pages.revoke_token, name="revoke-token"),
    path("account/data.json", pages.download_data, name="my-data"),
    path("account/erase/", pages.erase, name="erase-account"),
    path("api/docs/", pages.api_reference, name="api-reference"),
]
