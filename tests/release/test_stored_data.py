"""A data folder and a backup of the release open whole, and work goes on in them.

The tests share an installation, and each works on a part that no other changes.
"""

import csv
import io
import re
from decimal import Decimal

import pytest

from tests.release.changes import CORRECTED_COLUMNS, CORRECTED_REPLIES, CORRECTED_ROWS
from tests.release.comparing import FACTS_AMONG_ESTIMATES, lost_columns, lost_rows, lost_values
from tests.release.files import columns_of, digest
from tests.release.stored import recorded
from tests.release.visiting import browser, claim, fetch, right_answers, submit, visit
from tests.support.installation import export, ok
from tests.support.servers import eventually

pytestmark = pytest.mark.stack

NOTES = recorded("notes.json")
PROJECTS = NOTES["projects"]
OF_A_KIND = (
    *("choice", "checklist", "tokens", "correction", "rating", "image-grid", "html"),
    *("transcription image", "transcription audio", "adaptive"),
)


def get(opened, project, route=""):
    return ok(opened.requester.get(f"projects/{project['id']}/{route}"))


def post(opened, project, route, **body):
    return ok(opened.requester.post(f"projects/{project['id']}/{route}", json=body))


def rows_by(key, opened, project, name):
    return {row[key]: row for row in export(opened.requester, project["id"], name)}


def do_a_hit(opened, project, name="newcomer"):
    worker = opened.site.client(project["tokens"][name])
    hit = claim(worker, project["id"])
    assert hit, f"nothing is free in project {project['id']}"
    submit(worker, hit, right_answers(hit, project["truth"]))
    return hit


def lost_from_export(path, released, today):
    name = path.rpartition("/")[2]
    columns = ({path: columns_of(name, text.encode())} for text in (released, today))
    corrected = CORRECTED_COLUMNS.get(name, ()), CORRECTED_ROWS.get(name, dict)
    return [*lost_columns(*columns), *lost_rows(name, released, today, *corrected)]


def count_rows(text):
    return len(list(csv.reader(io.StringIO(text))))


def test_every_row_keeps_its_values(opened):
    assert list(lost_values(*opened.rows)) == []


def test_settings_answers_balances_and_batch_files_are_the_same(opened):
    released, today = opened.replies
    lost = [
        loss
        for path in released
        if "/export/" not in path
        for loss in lost_values(released[path], today[path], path)
        if not any(re.match(pattern, loss) for pattern in CORRECTED_REPLIES)
    ]
    assert lost == []


def test_the_exports_hold_the_released_rows_and_no_others(opened):
    released, today = opened.replies
    for path in [path for path in released if "/export/" in path]:
        assert today[path] is not None, f"{path} is refused"
        assert lost_from_export(path, released[path], today[path]) == [], path
        if not path.endswith("spans.csv"):
            assert count_rows(today[path]) == count_rows(released[path]), path


def test_results_say_what_items_csv_says(opened):
    def told():
        rows = get(opened, PROJECTS["choice"], "results/")["results"]
        return {row["item"]: (row["label"] or "", str(row["finished"]).lower()) for row in rows}

    def listed():
        rows = rows_by("item", opened, PROJECTS["choice"], "items.csv")
        return {name: (row["label"], row["finished"]) for name, row in rows.items()}

    assert any(label for label, _ in told().values())
    eventually(lambda: told() == listed())  # a refit may come between the two


def test_the_media_are_served(opened):
    media = recorded("pages.json")["media"]
    assert {path: digest(visit(opened.owner, path).content) for path in media} == media


def test_tokens_keep_their_rights_and_a_revoked_one_stays_revoked(opened):
    def status(token):
        return opened.site.client(NOTES[token]).get("admin/accounts/").status_code

    assert [status(token) for token in ("admin", "token", "revoked")] == [200, 403, 401]


def test_the_links_that_were_sent_out_lead_to_the_work(opened):
    choice, admission, prolific = (PROJECTS[name] for name in ("choice", "admission", "prolific"))
    with browser(opened.site) as invitee:
        assert visit(invitee, choice["invitation"]).url.path == f"/work/{choice['id']}/"
        for path in ("/work/", "/earnings/", f"/work/{choice['id']}/earnings/"):
            visit(invitee, path)
    with browser(opened.site) as stranger:
        visit(stranger, admission["join"])
        assert stranger.post(admission["join"]).url.path.startswith(f"/work/{admission['id']}/")
    with browser(opened.site) as participant:
        entry = prolific["entry"].replace("participant1", "participant2").replace("visit1", "v2")
        assert visit(participant, entry).url.path == f"/work/{prolific['id']}/"


def test_the_open_link_workers_cookie_is_still_their_account(opened):
    project = PROJECTS["admission"]
    before = rows_by("worker", opened, project, "payouts.csv")[project["link_worker"]]
    with browser(opened.site, project["session"]) as worker:
        visit(worker, f"/work/{project['id']}/")
        worker.base_url = f"{opened.site.url}/api/v1/"
        earned = ok(worker.get(f"projects/{project['id']}/earnings/"))["pay"]["earned"]
        assert earned == before["amount"] != "0.00"
        assert claim(worker, project["id"])["purpose"] == "work"  # no second consent or test


def test_a_newcomer_consents_trains_and_is_tested_and_the_blocked_stay_out(opened):
    project = PROJECTS["admission"]
    for name in ("newcomer", "blocked"):
        worker = opened.site.client(project["tokens"][name])
        assert worker.post(f"projects/{project['id']}/assignments/").status_code == 403
        worker.post(f"projects/{project['id']}/consent/")
    assert worker.post(f"projects/{project['id']}/assignments/").status_code == 403
    assert [do_a_hit(opened, project)["purpose"] for _ in range(3)] == ["training", "test", "work"]


def test_the_open_hit_is_finished_and_a_new_batch_pays_only_what_is_new(opened):
    project = PROJECTS["pay"]
    hit = claim(holder := opened.site.client(project["tokens"]["holder"]), project["id"])
    held = {key: project["hit"][key] for key in ("id", "items", "reward")}
    assert list(lost_values(held | {"drafts": project["drafts"]}, hit)) == []
    submit(holder, hit, right_answers(hit, project["truth"]))
    post(opened, project, "hits/approve/", worker="holder")
    post(opened, project, f"hits/{project['rejected']}/decision/", action="overturn")

    before = rows_by("worker", opened, project, "payouts.csv")
    [exported] = [b for b in get(opened, project, "batches/")["results"] if b["status"] != "paid"]
    batch = post(opened, project, "batches/", method="csv")
    file = fetch(opened.requester, f"projects/{project['id']}/batches/{batch['id']}/payments.csv")
    lines = {row["worker"]: row["amount"] for row in csv.DictReader(io.StringIO(file))}
    assert lines == {"holder": "0.13", "rejected": "0.13"}  # one HIT each, at 0.125
    for each in (exported, batch):
        post(opened, project, f"batches/{each['id']}/", status="paid")
    for name, row in rows_by("worker", opened, project, "payouts.csv").items():
        due = Decimal(before[name]["paid"]) + Decimal(before[name]["amount"])
        assert (Decimal(row["paid"]), Decimal(row["amount"])) == (due, 0), name


def test_invitees_answer_in_every_kind_and_the_scores_follow(opened):
    projects = [PROJECTS[name] for name in OF_A_KIND]
    runs = [get(opened, project, "scoring/")["run"]["id"] for project in projects]
    hits = [do_a_hit(opened, project) for project in projects]
    for project, run, hit in zip(projects, runs, hits, strict=True):
        wait_for_a_refit(opened, project, run)
        given = [row["worker"] for row in export(opened.requester, project["id"], "labels.csv")]
        assert given.count("newcomer") == len(hit["items"])
        assert rows_by("worker", opened, project, "workers.csv")["newcomer"]["accuracy"]
        for name in {*FACTS_AMONG_ESTIMATES, "labels.csv"}:
            path = f"projects/{project['id']}/export/{name}"
            if released := opened.replies[0].get(path):
                assert lost_from_export(path, released, fetch(opened.requester, path)) == [], path


def wait_for_a_refit(opened, project, last_run):
    def refitted():
        state = get(opened, project, "scoring/")
        assert not state["error"]
        return state["run"]["id"] != last_run and not state["waiting"]

    eventually(refitted, what=f"a refit of project {project['id']}")


def test_new_writing_goes_to_the_released_verification_project(opened):
    judging = PROJECTS["verification"]
    before = get(opened, judging, "progress/")["items"]
    hit = do_a_hit(opened, PROJECTS["writing"])
    eventually(lambda: get(opened, judging, "progress/")["items"] > before, what="the new texts")
    assert len(do_a_hit(opened, judging, "worker-1")["items"]) >= len(hit["items"])


def test_stops_and_rulings_outlast_a_refit_and_a_ruling_can_be_undone(opened):
    project = PROJECTS["review"]
    ruled, run = project["ruled"], get(opened, project, "scoring/")["run"]["id"]
    do_a_hit(opened, project)
    wait_for_a_refit(opened, project, run)
    for name in ("stopped", "excluded"):
        worker = opened.site.client(project["tokens"][name])
        assert worker.post(f"projects/{project['id']}/assignments/").status_code == 403
        assert rows_by("worker", opened, project, "workers.csv")[name]["status"] == "stopped"

    def item(name):
        row = rows_by("item", opened, project, "items.csv")[name]
        return row["ruling"], row["label"]

    assert item(ruled["name"]) == ("fixed", ruled["label"])
    assert item("2")[0] == "ambiguous"
    ok(opened.requester.delete(f"projects/{project['id']}/items/{ruled['id']}/ruling/"))
    eventually(lambda: item(ruled["name"]) == ("", ruled["crowd"]), what="the crowd's label")


def test_labels_are_added_to_items_that_have_no_content(opened):
    project = PROJECTS["results"]
    run = get(opened, project, "scoring/")["run"]["id"]
    file = {"file": ("more.csv", "item,worker,label\n000,rater 9,a\n009,rater 0,b\n")}
    ok(opened.requester.post(f"projects/{project['id']}/labels/", files=file))
    wait_for_a_refit(opened, project, run)
    items = rows_by("item", opened, project, "items.csv")
    assert [items[name]["label"] for name in ("000", "001", "002")] == ["a", "b", "c"]  # unanimous
    assert [items[name]["n_labels"] for name in ("000", "001", "009")] == ["4", "3", "1"]
