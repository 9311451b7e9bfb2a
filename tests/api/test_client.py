import httpx
import pandas as pd
import pytest

from annoplatform.client import ApiError, Client, Project, _connection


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


@pytest.mark.parametrize(
    "shaped",
    [
        lambda frame: frame.set_index("id"),
        lambda frame: frame.set_index("id", drop=False),
        lambda frame: frame.set_index("id")["text"],
        lambda frame: frame.set_axis([5, 9]),
    ],
)
def test_a_frame_goes_with_its_ids_wherever_it_keeps_them(shaped):
    client, requests = client_of(httpx.Response(201, json={"status": "done"}))
    Project(client, 1).upload(shaped(pd.DataFrame({"id": ["x", "y"], "text": ["a", "b"]})))
    assert b"\r\n\r\nid,text\nx,a\ny,b\n" in requests[0].content
