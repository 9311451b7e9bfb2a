"""One attempt to hand a signed message to its receiver, as Standard Webhooks describes."""

import asyncio
import ssl
from dataclasses import dataclass
from functools import cache

import httpx
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from annoplatform.errors import InputError
from tasks.models import Delivery
from tasks.pipelines import addresses

TIME_LIMIT = 15.0  # seconds in all; httpx's own limits start again with each byte that drips in
_CONNECT_LIMIT = 5.0  # seconds for each of a name's addresses


@dataclass(frozen=True)
class Outcome:
    """In our own words only: nothing of a reply but its status may reach the requester."""

    text: str
    status: int | None = None

    @property
    def succeeded(self) -> bool:
        return httpx.codes.is_success(self.status or 0)


def send(delivery: Delivery) -> Outcome:
    url = httpx.URL(delivery.webhook.url)
    try:
        checked = addresses.resolve(url.raw_host.decode("ascii"))
        status = asyncio.run(asyncio.wait_for(_post(url, checked, delivery), TIME_LIMIT))
    except InputError as refusal:
        return Outcome(str(refusal))
    except TimeoutError:
        return Outcome(f"The receiver did not answer within {TIME_LIMIT:g} seconds.")
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return Outcome("The receiver's TLS certificate could not be verified for its name.")
        return Outcome("No connection could be made.")
    except (httpx.HTTPError, OSError):
        return Outcome("The receiver broke off, or its answer was not HTTP.")
    note = " Redirects are not followed." if httpx.codes.is_redirect(status) else ""
    return Outcome(f"The receiver answered {status}.{note}", status)


async def _post(url: httpx.URL, checked: list[str], delivery: Delivery) -> int:
    """Connect by number, so that no second lookup can lead elsewhere. TLS goes by the name."""
    request = httpx.Request(
        "POST",
        url,
        content=delivery.body,
        headers=_headers(delivery),
        extensions={
            "sni_hostname": url.raw_host.decode("ascii"),
            "timeout": {"connect": _CONNECT_LIMIT},
        },
    )
    # Unlike a client, a bare transport knows nothing of proxies, redirects or cookies.
    async with httpx.AsyncHTTPTransport(verify=_tls()) as transport:
        for address in checked:
            request.url = url.copy_with(host=address)
            try:
                reply = await transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == checked[-1]:
                    raise
            else:
                break
        await reply.aclose()  # with its body unread
        return reply.status_code


def _headers(delivery: Delivery) -> dict[str, str]:
    now = timezone.now()
    signature = Signer(delivery.webhook.secret).sign(delivery.message_id, now, delivery.body)
    return {
        "content-type": "application/json",
        "user-agent": "annoplatform",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signature,
    }


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
