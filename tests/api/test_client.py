import httpx
import pytest

from annoplatform.client import ApiError, Client, _connection


def client_of(*replies):
    requests, left = [], list(replies)

    def answer(request):
        requests.append(request)
        if isinstance(reply := left.pop(0), Exception):
            raise reply
        return reply

    return Client("http://site.test", "token", transport=httpx.MockTransport(answer)), requests


def test_a_call_that_was_cut_short_is_sent_again_under_the_same_key(monkeypatch):
    monkeypatch.setattr(_connection, "_PAUSES", (0, 0, 0))
    lost = httpx.ReadError("lost")
    client, requests = client_of(lost, httpx.Response(502), httpx.Response(201, json={"id": 4}))
    assert client.create_project("A", "choice", "Is it?").id == 4
    assert len(requests) == 3
    assert len({request.headers["Idempotency-Key"] for request in requests}) == 1


def test_a_page_that_is_not_ours_is_reported_by_its_address():
    client, _ = client_of(httpx.Response(413, text="<h1>Too large</h1>"))
    with pytest.raises(ApiError, match=r"site\.test/api/v1/projects/1/ answered 413"):
        client.project(1)
