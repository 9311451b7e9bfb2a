"""Every route of the site, and a way to call one that leaves no trace."""

from contextlib import contextmanager
from dataclasses import dataclass
from html.parser import HTMLParser
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from tasks.accounts import tokens
from tests.support.making import signed_in


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str
    arguments: tuple
    view: object

    @property
    def is_api(self):
        return hasattr(self.view, "cls")

    @property
    def rule(self):
        return getattr(self.view.cls if self.is_api else self.view, "rule", None)

    @property
    def methods(self):
        if not self.is_api:
            return ["get", "post"]
        return [m for m in ("get", "post", "put", "patch", "delete") if hasattr(self.view.cls, m)]

    def values(self, known):
        """`known` comes from `world.path_arguments`, where a new argument needs a line."""
        return {name: known.get((self.name, name)) or known[name] for name in self.arguments}

    def path(self, known, **instead):
        return reverse(self.name, kwargs=self.values(known) | instead)


def all_routes(resolver=None, prefix="", namespace=""):
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from all_routes(entry, pattern, f"{entry.namespace}:" if entry.namespace else "")
        else:
            arguments = tuple(entry.pattern.converters)
            yield Route(f"{namespace}{entry.name}", pattern, arguments, entry.callback)


def offered(reply):
    """The (method, path) of each link, form and button on a page that leads within the site."""
    found, here = set(), reply.request["PATH_INFO"]

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            given = dict(attributes)
            if tag == "a":
                found.add(("get", given.get("href", "")))
            elif tag == "form":
                found.add((given.get("method", "get"), given.get("action", here)))
            elif "formaction" in given:
                found.add((given.get("formmethod", "post"), given["formaction"]))

    if "html" in reply.get("Content-Type", ""):
        Reader().feed(reply.body)
    return sorted((method, urlsplit(to).path) for method, to in found if to.startswith("/"))


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Visitor:
    """Brings a session to the pages and a token to the API. A stranger has neither."""

    def __init__(self, user=None):
        self.client = Client(raise_request_exception=False)
        self.session = user and signed_in(user).cookies["sessionid"].value
        self.token = user and tokens.issue_token(user)

    def call(self, route, method, path, data=None):
        """The reply has its whole content as `body`, even if it was streamed."""
        options, self.client.cookies = {}, SimpleCookie()
        if route.is_api:
            options["headers"] = {"Authorization": f"Bearer {self.token}"} if self.token else {}
            if method != "get":
                options["content_type"] = "application/json"
        elif self.session:
            self.client.cookies["sessionid"] = self.session
        reply = getattr(self.client, method)(path, data or {}, **options)
        reply.body = reply.getvalue().decode(errors="replace")
        return reply

    def probe(self, route, method, path, data=None):
        with undone():
            return self.call(route, method, path, data)
