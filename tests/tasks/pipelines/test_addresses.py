"""The refusals. No test here asks a real resolver, or opens a socket."""

import socket
from ipaddress import ip_address

import pytest

from annoplatform._runtime import environment
from annoplatform.errors import InputError
from tasks.models import Delivery, Webhook
from tasks.pipelines import addresses, sending

NOT_GLOBAL = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
    *("100.64.0.1", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1", "fd00::1", "fec0::1"),
    *("ff0e::1", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1"),
]


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """What the resolver knows."""
    known = {}

    def look_up(host, *_, **__):
        if host not in known:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0)) for address in known[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("A socket was opened."))
    return known


def attempt():
    return sending.send(Delivery(webhook=Webhook(url="https://receiver.invalid/"), body="{}"))


def test_an_address_that_is_not_global_is_refused_as_typed_and_behind_a_name(names):
    for address in NOT_GLOBAL:
        with pytest.raises(InputError, match="not on the public internet"):
            addresses.clean_url(f"http://[{address}]/" if ":" in address else f"http://{address}/")
        names["receiver.invalid"] = [address]
        assert attempt() == sending.Outcome(addresses.NOT_PUBLIC), address


def test_other_spellings_of_loopback_are_refused():
    for host in ("localhost", "LOCALHOST.", "a.localhost", "127.1", "2130706433", "0x7f.1"):
        with pytest.raises(InputError, match="not on the public internet"):
            addresses.clean_url(f"http://{host}:8000/")


def test_what_is_no_web_address_is_refused():
    hosts = ("", "a..invalid", "a.invalid:0", "a.invalid:99999", "[::", "a b", "xn--a", "x" * 70)
    for url in ("", "a.invalid/hook", "ftp://a.invalid/", *(f"http://{host}/" for host in hosts)):
        with pytest.raises(InputError, match="Give a whole address"):
            addresses.clean_url(url)
    with pytest.raises(InputError, match="password"):
        addresses.clean_url("https://me:word@a.invalid/")


def test_only_the_global_addresses_of_a_name_are_used(names):
    assert attempt().text == "The host's name could not be looked up."
    names["receiver.invalid"] = ["10.1.2.3", "1.2.3.4", "::1", "2a00::1", "64:ff9b::102:304"]
    assert addresses.resolve("receiver.invalid") == ["1.2.3.4", "2a00::1", "64:ff9b::102:304"]


def test_the_operator_allows_just_the_networks_named(settings, monkeypatch):
    monkeypatch.setenv("ANNO_WEBHOOK_NETWORKS", "10.1.0.0/16, ::1")
    settings.WEBHOOK_NETWORKS = environment.webhook_networks()
    allowed = [each for each in NOT_GLOBAL if addresses.is_allowed(ip_address(each))]
    assert allowed == ["10.1.2.3", "::1", "::ffff:10.1.2.3", "64:ff9b::a01:203"]
    monkeypatch.setenv("ANNO_WEBHOOK_NETWORKS", "yes")
    with pytest.raises(InputError, match="It takes addresses or networks"):
        environment.webhook_networks()
