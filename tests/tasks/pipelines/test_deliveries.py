"""Sending, to a receiver of the test's own on loopback."""

import re
import socket
import ssl
import subprocess
from ipaddress import ip_network

import pytest
import standardwebhooks

from tasks.models import Delivery
from tasks.pipelines import addresses, delivering, sending, webhooks
from tasks.projects import events
from tests.support.clock import later
from tests.support.following import receiving
from tests.support.making import Api, make_project, make_worker, signed_in
from tests.support.servers import eventually

in_threads = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def names(settings, monkeypatch):
    """Loopback is allowed. The resolver gives each of a name's answers once."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    answers, real = [], socket.getaddrinfo

    def look_up(host, *rest, **options):
        return real(answers.pop(0) if host != "127.0.0.1" else host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return answers


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def project():
    return make_project(items=0)


def add(project, url):
    return webhooks.add(project, url, ["worker.stopped"], actor=project.owner)


def stop_someone(project):
    events.worker_stopped(make_worker(project))


def deliver():
    for thread in delivering.deliver_due():
        thread.join()


def attempt(project, url):
    return sending.send(Delivery(webhook=add(project, url), body="{}"))


@in_threads
def test_a_message_is_signed_retried_under_one_id_and_listed(project, receiver):
    api = Api(project.owner, f"projects/{project.pk}/")
    made = api("POST", "webhooks/", {"url": f"{receiver.url}/in?key=1"})
    secret, listing = made.pop("secret"), f"webhooks/{made['id']}/deliveries/"
    assert api.rows("webhooks/") == [made]
    stop_someone(project)
    receiver.status = 500
    deliver()
    deliver()
    [row] = api.rows(listing)
    assert (row["status"], row["attempts"], row["reply_status"]) == ("pending", 1, 500)
    assert row["outcome"] == "The receiver answered 500."
    receiver.status = 200
    with later(seconds=6):
        deliver()
    [row] = api.rows(listing)
    assert (row["status"], row["attempts"], row["next_attempt_at"]) == ("delivered", 2, None)
    assert len(receiver.requests) == 2
    for path, headers, body in receiver.requests:
        assert (path, headers["webhook-id"]) == ("/in?key=1", row["message_id"])
        assert standardwebhooks.Webhook(secret).verify(body, headers)["type"] == "worker.stopped"
    with later(days=31):
        delivering.forget_old()
    assert api.rows(listing) == []
    api("DELETE", f"webhooks/{made['id']}/")
    assert api.rows("webhooks/") == []


@in_threads
def test_the_waits_grow_until_a_delivery_has_failed_and_410_ends_a_webhook(project, receiver):
    webhook, waits, passed, receiver.status = add(project, receiver.url), [], 0, 503
    stop_someone(project)
    while (delivery := webhook.deliveries.get()).status == "pending":
        if delivery.attempts:
            waits.append((delivery.next_attempt_at - delivery.attempted_at).total_seconds())
            passed += waits[-1]
        with later(seconds=passed):
            deliver()
    assert (delivery.status, delivery.body, len(receiver.requests)) == ("failed", "", 9)
    assert waits == sorted(waits)
    assert 24 < sum(waits) / 3600 < 48

    receiver.status = 410
    for _ in range(2):
        stop_someone(project)
    deliver()
    stop_someone(project)
    assert len(receiver.requests) == 10
    assert list(webhook.deliveries.values_list("status", flat=True)) == 3 * ["failed"]


@in_threads
def test_a_dripping_receiver_holds_up_neither_the_job_nor_another_webhook(project, receiver):
    slow, quick = add(project, f"{receiver.url}/drip"), add(project, receiver.url)
    stop_someone(project)
    threads = delivering.deliver_due()
    assert receiver.dripping.wait(30)
    stop_someone(project)

    def quick_has_both():
        threads.extend(delivering.deliver_due())
        return quick.deliveries.filter(status="delivered").count() == 2

    eventually(quick_has_both)
    assert sorted(slow.deliveries.values_list("attempts", "outcome")) == [(0, ""), (1, "")]
    receiver.released.set()
    for thread in threads:
        thread.join()
    assert slow.deliveries.filter(status="delivered").count() == 2


@in_threads
def test_a_delivery_whose_process_died_is_sent_again(project, receiver, monkeypatch):
    webhook = add(project, receiver.url)
    stop_someone(project)
    with monkeypatch.context() as patch:
        patch.setattr(sending, "send", lambda _: 1 / 0)
        deliver()
    assert delivering.deliver_due() == []
    with later(minutes=2):
        deliver()
    assert webhook.deliveries.values_list("status", "attempts").get() == ("delivered", 2)


def test_dripping_does_not_stretch_the_time_limit(project, receiver, monkeypatch):
    monkeypatch.setattr(sending, "TIME_LIMIT", 0.2)
    outcome = attempt(project, f"{receiver.url}/drip")
    assert outcome == sending.Outcome("The receiver did not answer within 0.2 seconds.")


def test_no_redirect_is_followed_and_no_proxy_used(project, receiver, monkeypatch):
    receiver.status = 307
    with receiving() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        outcome = attempt(project, receiver.url)
    assert outcome.text == "The receiver answered 307. Redirects are not followed."
    assert (outcome.succeeded, len(receiver.requests), proxy.requests) == (False, 1, [])


def test_each_attempt_looks_the_name_up_once_and_tls_checks_that_name(
    project, names, settings, tmp_path, monkeypatch
):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key "
    make += "-out cert -subj /CN=test -addext subjectAltName=DNS:right.invalid,IP:127.0.0.1"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    served = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    served.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    names += 4 * ["127.0.0.1"]
    with receiving(served) as receiver:
        right, wrong = (f"{name}.invalid:{receiver.server_port}" for name in ("right", "wrong"))
        assert "certificate" in attempt(project, f"https://{right}/").text
        trusting = ssl.create_default_context(cafile=tmp_path / "cert")
        monkeypatch.setattr(sending, "_tls", lambda: trusting)
        assert "certificate" in attempt(project, f"https://{wrong}/").text
        assert attempt(project, f"https://{right}/").succeeded
        settings.WEBHOOK_NETWORKS = []
        assert attempt(project, f"https://{right}/").text == addresses.NOT_PUBLIC
    assert ([headers["Host"] for _, headers, _ in receiver.requests], names) == ([right], [])


def test_the_page_adds_one_webhook_for_a_double_click_and_asks_before_removing_it(project):
    browser, page = signed_in(project.owner), f"/projects/{project.pk}/webhooks/"
    form = {"url": "https://receiver.invalid/token", "events": ["items.finished"], "once": "a"}
    replies = [browser.post(page, form).text for _ in range(2)]
    webhook = project.webhooks.get()
    assert all(webhook.secret in reply for reply in replies)
    assert webhook.secret not in browser.get(page).text
    assert project.audit_entries.latest("pk").detail == "receiver.invalid: items.finished"
    assert "not on the public internet" in browser.post(page, form | {"url": "http://[::1]"}).text

    asked = browser.post(f"{page}{webhook.pk}/remove/").text
    assert project.webhooks.exists()
    confirmed = re.search(r'name="confirmed" value="([^"]+)"', asked)[1]
    for _ in range(2):
        assert browser.post(f"{page}{webhook.pk}/remove/", {"confirmed": confirmed}).url == page
    assert not project.webhooks.exists()


def test_a_project_has_a_limited_number_of_webhooks(project, monkeypatch):
    monkeypatch.setattr(webhooks, "MOST", 1)
    api, body = Api(project.owner, f"projects/{project.pk}/"), {"url": "https://receiver.invalid/"}
    assert [api.send("POST", "webhooks/", body).status_code for _ in range(2)] == [201, 400]
