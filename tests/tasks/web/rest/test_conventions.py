"""What holds for every route: paging, the shape of errors, idempotency keys and tokens."""

import json

import pytest
from django.core import serializers
from django.test import Client

from tasks.models import KeptReply, Project, Token
from tests.support.making import Api, make_user

NEW = {"name": "New", "kind": "choice", "question": "Is it?", "choices": ["yes", "no"]}


def test_following_next_gives_every_row_once(api):
    pages, address = [], "items/?limit=4&order=uploaded"
    while address:
        page = api("GET", address)
        pages.append([row["name"] for row in page["results"]])
        address = page["next"] and page["next"].partition("/api/v1")[2]
    assert pages == [["i0", "i1", "i2", "i3"], ["i4", "i5"]]
    assert api("GET", "items/?limit=6")["next"] is None


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "field"),
    [
        ("GET", "items/?limit=1001", None, 400, "limit"),
        ("POST", "/projects/", NEW | {"name": ""}, 400, "name"),
        ("POST", "/projects/", NEW | {"name": 7}, 400, "name"),
        ("POST", "/projects/", NEW | {"name": "a\0"}, 400, "name"),
        ("POST", "/projects/", NEW | {"choices": ["only"]}, 400, "choices"),
        ("POST", "/projects/", NEW | {"reward": "-1"}, 400, "reward"),
        ("POST", "/projects/", NEW | {"model": "scalar"}, 400, "model"),
        ("POST", "/projects/", "{", 400, None),
        ("POST", "/projects/", "[" * 5_000, 400, None),
        ("PATCH", "", {"labels_per_itme": 3}, 400, "labels_per_itme"),
        ("PATCH", "", {"kind": "tokens"}, 400, "kind"),
        ("POST", "/assignments/1/submit/", {"answers": [{"item": "x"}]}, 400, "answers.0.item"),
        ("GET", "/admin/log/", None, 403, None),
        ("GET", "/projects/987654/", None, 404, None),
        ("GET", "/no-such-route/", None, 404, None),
        ("PUT", "", None, 405, None),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_refusal_has_one_shape_and_names_the_field(api, method, path, body, status, field):
    response = api.send(method, path, body)
    error = response.json()["error"]
    assert (response.status_code, error["field"]) == (status, field)
    assert set(error) == {"code", "message", "field"}
    assert error["message"].endswith(".")
    assert Project.objects.count() == 1


def keyed(api, path, body, key="key-1"):
    return api.send("POST", path, body, headers={"Idempotency-Key": key})


def test_a_repeated_key_creates_once(api):
    first, again = keyed(api, "/projects/", NEW), keyed(api, "/projects/", NEW)
    assert (again.status_code, again.json()) == (201, first.json())
    assert again["Idempotent-Replayed"] == "true"
    assert keyed(api, "/projects/", NEW | {"name": "Other"}).status_code == 400
    assert Project.objects.count() == 2


def test_a_key_belongs_to_one_user_and_a_refusal_leaves_it_free(api):
    assert keyed(api, "/projects/", NEW | {"name": ""}).status_code == 400
    ours, theirs = keyed(api, "/projects/", NEW), keyed(Api(make_user()), "/projects/", NEW)
    assert (ours.status_code, theirs.status_code) == (201, 201)
    assert ours.json()["id"] != theirs.json()["id"]


def test_a_token_is_stored_nowhere_and_can_be_revoked(api):
    made = keyed(api, "/tokens/", {"name": "script"}).json()
    stored = serializers.serialize("json", [*Token.objects.all(), *KeptReply.objects.all()])
    assert made["token"] not in stored + json.dumps(api.rows("/tokens/"))

    script = Client(headers={"Authorization": f"Bearer {made['token']}"})
    assert script.get("/api/v1/projects/").status_code == 200
    api("DELETE", f"/tokens/{made['id']}/")
    assert script.get("/api/v1/projects/").status_code == 401
    assert made["id"] not in [token["id"] for token in api.rows("/tokens/")]
