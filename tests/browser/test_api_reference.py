import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_the_reference_opens_with_nothing_from_elsewhere(open_page, live_server):
    page, asked = open_page(None, "/healthz"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/docs/")
    page.get_by_text("Hand in a HIT, and get the next.").first.click()
    expect(page.get_by_text("Request body").first).to_be_visible()
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
