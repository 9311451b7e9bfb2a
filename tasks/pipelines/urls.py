from django.urls import path

from tasks.pipelines import api, pages
from tasks.web.addresses import PROJECT

_WEBHOOK = PROJECT + "webhooks/<int:webhook_id>/"

page_routes = [
    path(PROJECT + "webhooks/", pages.webhook_list, name="webhooks"),
    path(_WEBHOOK, pages.deliveries, name="deliveries"),
    path(_WEBHOOK + "remove/", pages.remove, name="remove-webhook"),
]

api_routes = [
    path(PROJECT + "results/", api.ResultsView.as_view(), name="results"),
    path(PROJECT + "webhooks/", api.WebhookListView.as_view(), name="webhooks"),
    path(_WEBHOOK, api.WebhookView.as_view(), name="webhook"),
    path(_WEBHOOK + "deliveries/", api.DeliveryListView.as_view(), name="deliveries"),
]
