"""Markup in items, instructions, names and answers stays text, under a strict policy."""

from html.parser import HTMLParser

import pytest

from tasks.models import User
from tests.support.making import make_user
from tests.support.routes import Visitor, all_routes
from tests.support.world import make_world, path_arguments

pytestmark = pytest.mark.django_db

MARK = "' onx='1\" onx=\"1></script></title><x-y>[a](javascript:b)"
SEARCHES = dict.fromkeys(("q", "search", "keyword", "worker", "next", "page", "sort"), MARK)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.live, self.text, self.scripts = [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = {name: value or "" for name, value in attrs}
        inline = tag == "script" and "src" not in given and given.get("type") != "application/json"
        scripted = any(given.get(name, "").startswith("javascript:") for name in ("href", "src"))
        styled_or_handled = any(name == "style" or name.startswith("on") for name in given)
        if tag in ("x-y", "style") or inline or scripted or styled_or_handled:
            self.live.append(self.get_starttag_text())

    def handle_data(self, data):
        self.text += data


def policy_faults(reply):
    header = reply.headers.get("Content-Security-Policy", "")
    policy = {name: values for name, *values in map(str.split, filter(None, header.split(";")))}
    if "sandbox" in policy:
        return ["the sandbox has an origin"] if "allow-same-origin" in policy["sandbox"] else []
    wanted = {"default-src": ["'self'"], "object-src": ["'none'"], "base-uri": ["'none'"]}
    faults = [name for name, values in wanted.items() if policy.get(name) != values]
    return faults + [name for name in policy if name.startswith(("script-src", "style-src"))]


def test_the_check_sees_markup_that_has_come_alive():
    for html in ("<p>{}</p>", '<p title="{}">', "<p title='{}'>", "<title>{}</title>"):
        assert Page(html.format(MARK)).live


_OTHER_KINDS = ("correction", "html", "tokens", "writing")  # their walks search for nothing


@pytest.mark.parametrize(
    "kind", ["choice", *(pytest.param(k, marks=pytest.mark.once_on_sqlite) for k in _OTHER_KINDS)]
)
def test_no_page_lets_a_users_markup_run(kind):
    world = make_world(kind, MARK)
    known, faults, showing = path_arguments(world), [], set()
    owner, worker = Visitor(world.owner), Visitor(world.worker.user)
    visitors = {"admin": [Visitor(make_user(User.Role.ADMIN))], "worker": [worker]}
    visitors |= {"signed-in": [owner, worker], "public": [Visitor(), owner]}
    for route in (each for each in all_routes() if "get" in each.methods):
        queries = [{}, SEARCHES] if kind == "choice" and not route.is_api else [{}]
        for visitor in visitors.get(route.rule, [owner]):
            for query in queries:
                reply = visitor.probe(route, "get", route.path(known), query)
                found = policy_faults(reply) + ["server error"] * (reply.status_code == 500)
                assert reply["X-Content-Type-Options"] == "nosniff"
                if "html" in reply.get("Content-Type", ""):
                    page = Page(reply.body)
                    ours = route.name.startswith("sandbox")  # the bridge to the worker's page
                    found += [tag for tag in page.live if not (ours and tag == "<script>")]
                    if "<x-y>" in page.text:
                        showing.add(route.name)
                faults += [f"{route.name}: {fault}" for fault in found]
    assert not faults, "\n".join(dict.fromkeys(faults))
    assert {"project", "items", "item", "workers", "work", "decide-hit", "data-card"} <= showing
