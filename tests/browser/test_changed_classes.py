import pytest
from playwright.sync_api import expect

from tests.support.classes import change
from tests.support.making import make_project
from tests.support.working import (
    go_offline,
    held_items,
    press,
    start_work,
    wait_for_work,
    wait_until_finished,
)

pytestmark = pytest.mark.browser


def test_answers_left_on_a_device_keep_their_meaning_through_a_swap(open_page):
    project = make_project(items=3, labels_per_item=1)
    page, worker = start_work(open_page, project)
    items = held_items(worker)
    go_offline(page)
    press(page, 1, 1)  # "yes", twice
    expect(page.locator("#saved")).to_have_text("Offline: kept here")
    change(project, rename={"yes": "no", "no": "yes"})

    page.reload()
    page.unroute("**/api/**")
    wait_for_work(page)
    press(page, "ArrowLeft")
    expect(page.locator("#dock [aria-pressed=true]")).to_contain_text("no")
    press(page, 2, 1)  # today's "yes" for the second item, and "no" for the third
    page.wait_for_timeout(400)
    press(page, "Enter")
    wait_until_finished(page)
    assert [item.answers.get().value for item in items] == ["no", "yes", "no"]
