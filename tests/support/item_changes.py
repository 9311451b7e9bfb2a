"""Changing items through the routes."""

from tests.support.making import Api


def api_of(project):
    return Api(project.owner, f"projects/{project.pk}/")


def item_named(project, name):
    return project.items.current().get(name=name)


def withdraw(project, *names):
    return api_of(project)("POST", "items/withdraw/", {"names": names})["done"]


def restore(project, *names):
    return api_of(project)("POST", "items/restore/", {"names": names})["done"]
