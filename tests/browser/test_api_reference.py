import pytest
from playwright.sync_api import expect

from tests.support.servers import eventually

pytestmark = pytest.mark.browser


def test_the_reference_opens_with_nothing_from_elsewhere(open_page, live_server):
    page, asked = open_page(None, "/healthz"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/docs/")
    submit = page.get_by_text("Hand in a HIT, and get the next.").first
    expect(page.locator(".opblock").first).to_be_visible()
    # So long a list is drawn only as it comes into view.
    eventually(lambda: submit.count() or page.mouse.wheel(0, 400), what="the route to be drawn")
    submit.click()
    expect(page.get_by_text("Request body").first).to_be_visible()
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
