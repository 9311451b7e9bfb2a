import logging

import pytest
from django.test import RequestFactory
from django.urls import resolve
from django.utils.log import log_response

from annoplatform._runtime import environment
from annoplatform._runtime.logs import BriefOutages, Discreet
from annoplatform._runtime.startup import missing_installation
from annoplatform.errors import InputError

READERS = {
    "ANNO_URL": environment.public_url,
    "ANNO_HOSTS": environment.more_hosts,
    "ANNO_PROXIES": lambda: environment.proxy_count(0),
    "ANNO_TIME_ZONE": environment.time_zone,
    "ANNO_LOG_LEVEL": environment.log_level,
    "DATABASE_URL": environment.database,
    "REDIS_URL": environment.redis_url,
}
MISTAKES = {
    "ANNO_URL": ["labels.test", "https://", "https://a.test/anno", "http://a.test:x", "http://a b"],
    "ANNO_HOSTS": ["a.test:8000", "https://a.test"],
    "ANNO_PROXIES": ["yes", "-1"],
    "ANNO_TIME_ZONE": ["Mars/Base", "Europe", "../x"],
    "ANNO_LOG_LEVEL": ["loud"],
    "DATABASE_URL": ["x", "mysql://a:hush@h/x", "postgres://a:hush/1@h/x", "postgres://a:hush@h"],
    "REDIS_URL": ["localhost:6379", "amqp://a:hush@h", "redis://:hush/1@h/0", "redis://h/first"],
}


@pytest.mark.parametrize("name", READERS)
def test_a_bad_setting_is_named_without_its_password_and_an_empty_one_is_unset(monkeypatch, name):
    for mistake in MISTAKES[name]:
        monkeypatch.setenv(name, mistake)
        with pytest.raises(InputError, match=name) as refusal:
            READERS[name]()
        assert "hush" not in str(refusal.value)
    monkeypatch.setenv(name, "")
    empty = READERS[name]()
    monkeypatch.delenv(name)
    assert empty == READERS[name]()


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("HTTPS://Labels.test:443/", "https://labels.test"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://bücher.test", "https://xn--bcher-kva.test"),
    ],
)
def test_the_public_address_is_spelled_as_a_browser_spells_its_origin(monkeypatch, given, origin):
    monkeypatch.setenv("ANNO_URL", given)
    assert environment.public_url() == origin


def test_a_folder_is_an_installation_only_once_something_has_run_in_it(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgres://h/x")
    assert "no installation" in missing_installation(tmp_path)
    (tmp_path / "migration.lock").touch()
    assert missing_installation(tmp_path) is None
    monkeypatch.delenv("DATABASE_URL")
    assert "set DATABASE_URL" in missing_installation(tmp_path)


def test_the_log_has_no_link_secrets_and_no_traceback_for_an_unknown_host(client, caplog, db):
    caplog.handler.addFilter(discreet := Discreet())
    try:
        request = RequestFactory().get("/invitation/hush/")
        request.resolver_match = resolve(request.path)
        failure = client.get("/", headers={"Host": "elsewhere.test"})
        failure._has_been_logged = False
        log_response(
            "%s: %s", "Failed", request.path, response=failure, request=request, level="error"
        )
    finally:
        caplog.handler.removeFilter(discreet)
    assert "Failed: /invitation/<str:secret>/" in caplog.text
    assert caplog.records[0].levelno == logging.WARNING
    assert "elsewhere.test" in caplog.text
    assert "Traceback" not in caplog.text


def test_a_redis_outage_takes_one_line_a_minute():
    brief = BriefOutages()
    beat = {"name": "celery.beat", "msg": "Message Error: %s\n%s", "args": ("refused", "stack")}
    records = [logging.makeLogRecord(beat | {"created": second}) for second in (0, 1, 61)]
    assert [brief.filter(record) for record in records] == [True, False, True]
    assert records[0].getMessage() == "Message Error: refused"
    assert brief.filter(logging.makeLogRecord({"name": "celery.beat", "msg": "Other"}))
