from django.urls import path

from tasks.classes import api, pages
from tasks.web.addresses import PROJECT

page_routes = [
    path(PROJECT + "setup/classes/", pages.classes, name="classes"),
    path(PROJECT + "setup/classes/offer-again/", pages.offer_again, name="offer-again"),
]

api_routes = [
    path(PROJECT + "classes/", api.ClassesView.as_view(), name="classes"),
    path(PROJECT + "classes/offer-again/", api.OfferAgainView.as_view(), name="offer-again"),
]
