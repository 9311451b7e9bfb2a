from playwright.sync_api import expect

from tests.support.making import make_project
from tests.support.prolific import SETTINGS, StandIn, study_link


def test_a_participant_comes_from_prolific_works_and_is_sent_back(open_page, live_server, settings):
    project = make_project(items=3, items_per_hit=1, **SETTINGS)
    with StandIn().serve(settings) as prolific:
        page = open_page(None, prolific.signed(study_link(project), aud=live_server.url))
        page.get_by_role("button", name="Accept HIT").click()
        expect(page.get_by_role("button", name="Return", exact=True)).to_be_visible()
        page.get_by_role("button", name="yes").click()
        expect(page.get_by_text("You have earned $0.10")).to_be_visible()
        page.get_by_role("button", name="Back to Prolific").click()
        page.wait_for_url(f"{prolific.url}/submissions/complete?cc=DONE1")
    assert project.assignments.get().reading_seconds > 0
