"""Items, adjudication and the random sample."""

from django.urls import path

from tasks.views.items import adjudication, listing, sample

_PROJECT = "projects/<int:project_id>/"
urlpatterns = [
    path(_PROJECT + "items/", listing.items, name="items"),
    path(_PROJECT + "items/<int:item_id>/", listing.item, name="item"),
    path(_PROJECT + "items/<int:item_id>/ruling/", adjudication.rule, name="rule"),
    path(_PROJECT + "adjudication/", adjudication.queue, name="adjudication"),
    path(_PROJECT + "sample/", sample.overview, name="sample"),
    path(_PROJECT + "sample/label/", sample.label_next, name="label-sample"),
    path(_PROJECT + "sample/<int:item_id>/", sample.label, name="label-sampled"),
]
