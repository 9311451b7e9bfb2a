import pytest
from playwright.sync_api import expect

from tasks.work import holding
from tests.support.making import make_project, make_worker
from tests.support.unpaid import money_in
from tests.support.working import glance, press, wait_for_work, wait_until_saved

pytestmark = pytest.mark.browser


def test_an_unpaid_annotator_works_without_a_clock_leaves_a_note_and_corrects(open_page):
    project = make_project(items=3, reward=0, time_limit_seconds=None, revisable=True)
    worker = make_worker(project)
    page = open_page(worker.user, f"/work/{project.pk}/", 390)
    page.get_by_role("button", name="Accept batch").click()
    wait_for_work(page)
    expect(page.locator("#time")).to_be_hidden()

    page.get_by_role("button", name="Note", exact=True).click()
    page.get_by_label("For whoever rules on it").fill("Could be either")
    page.get_by_role("button", name="Save note").click()
    expect(page.locator("#problem")).to_have_text("Your note is saved.")
    page.locator("#stage").focus()
    press(page, "1", "s")
    wait_until_saved(page)
    glance(page)
    page.get_by_role("button", name="Return", exact=True).click()
    assert "1 of 3 items will be kept." in page.inner_text("#terms")
    assert money_in(page.content()) == []

    holding.take_back(worker.assignments.get(), actor=project.owner)
    page.reload()
    expect(page.locator("#leftovers")).to_have_text(
        "The requester took that batch back. 1 answer was kept."
    )
    page.get_by_role("link", name="My answers").click()
    page.get_by_role("link", name="Change").click()
    expect(page.get_by_label("Note for whoever")).to_have_value("Could be either")
    expect(page.get_by_role("button", name="yes")).to_have_attribute("aria-pressed", "true")
    press(page, "2", "Enter")
    expect(page.locator(".own-answers strong")).to_have_text("no")
    assert worker.answers.get().value == "no"
