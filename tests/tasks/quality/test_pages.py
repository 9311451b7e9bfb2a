import random
from decimal import Decimal

import pytest
from django.urls import reverse
from scipy.stats import binom

from tasks.admission import gold, qualifications, requirements
from tasks.db import locks
from tasks.quality import planning
from tests.support import files
from tests.support.making import (
    Api,
    api_client,
    do_hit,
    make_project,
    make_user,
    make_worker,
    score,
    signed_in,
)
from tests.support.prolific import SETTINGS
from tests.support.quality import known_project, right_with, scored_crowd


def shown_values(form):
    return {f.name: f.value() for f in form if f.value() not in (None, False) or f.value() == 0}


def test_quality_settings_are_typed_as_percentages_and_a_bad_one_is_named():
    project = known_project(gold=5)
    client, url = signed_in(project.owner), f"/projects/{project.pk}/quality/"
    values = shown_values(client.get(url).context["form"])
    assert client.post(url, values | {"gold_rate": "20", "share_cap": "50"}).status_code == 302
    project.refresh_from_db()
    assert (project.gold_rate, project.answer_cap, project.pass_mark) == (0.2, 20, 0.8)
    for field, value in {"most_labels": 1, "test_items": 6, "mean_labels": 1.5}.items():
        assert list(client.post(url, values | {field: value}).context["form"].errors) == [field]


def test_qualifications_are_made_required_granted_and_revoked_in_the_browser():
    project = known_project()
    worker, client, base = make_worker(project), signed_in(project.owner), f"/projects/{project.pk}"
    client.post(f"{base}/qualifications/", {"name": "<b>Expert"})
    badge = project.owner.qualifications.get()
    client.post(f"{base}/qualifications/", {"required": [badge.pk], "block_list": "x\r\ny\r\n"})
    assert qualifications.admission_of(project)["block_list"] == ["x", "y"]
    assert qualifications.admission_of(project)["required"] == [badge]
    client.post(f"{base}/workers/{worker.pk}/qualify/", {"name": badge.name})
    assert requirements.holds(worker, badge.pk)
    assert "<b>" not in client.get(f"{base}/qualifications/").text
    client.post(f"{base}/workers/{worker.pk}/qualify/", {"name": badge.name, "revoke": ""})
    assert not requirements.holds(worker, badge.pk)


def test_a_worker_of_another_project_cannot_be_decided_on():
    project, stranger = known_project(), make_worker(known_project())
    url = f"/projects/{project.pk}/workers/{stranger.pk}/decide/"
    assert signed_in(project.owner).post(url, {"action": "stop"}).status_code == 404


def test_the_planner_works_from_assumptions_and_then_from_measurements():
    project, _ = scored_crowd(*(right_with(0.93, seed) for seed in range(4)))
    client, url = signed_in(project.owner), f"/projects/{project.pk}/planner/"
    assert len(client.get(url).context["forecasts"]) == 3
    query = {"assume": "", "target": "90", "items": 3600, "wage": "10", "workers": 5}
    careful = client.get(url, query).context["forecasts"][1].options[0]
    assert (careful.labels, careful.cost, careful.cost_at_wage) == (3600, 9, 100)
    assert careful.hours == pytest.approx(2)
    assert "above chance" in client.get(url, query | {"fast_accuracy": "40"}).text


def uploaded_crowd(accuracy, per_item):
    """Drawn in the items' order: a HIT's shuffle would make it another crowd at each run."""
    rng, project = random.Random(0), make_project(items=0)
    rows = [
        f"i{item},w{worker},{('yes', 'no')[(item + (rng.random() > accuracy)) % 2]}"
        for item in range(300)
        for worker in rng.sample(range(12), per_item)
    ]
    files.send(project, "labels", "\n".join(["item,worker,label", *rows]))
    score()
    return project


@pytest.mark.once_on_sqlite
def test_the_planner_measures_a_crowd_that_was_not_timed():
    project = uploaded_crowd(0.83, per_item=7)
    page = signed_in(project.owner).get(f"/projects/{project.pk}/planner/", {"seconds": 9})
    everyone = page.context["forecasts"][0]
    assert (everyone.plan.group, everyone.plan.seconds) == ("All workers", 9)
    assert everyone.alone == pytest.approx(0.83, abs=0.02)
    assert everyone.plan.accuracy[6] == pytest.approx(binom.sf(3, 7, 0.83), abs=0.01)  # 98%
    assert everyone.options[0].per_item == 5
    assert "Out of reach" not in page.text


@pytest.mark.parametrize(("accuracy", "per_item"), [(0.9, 1), (0.5, 3)])
def test_a_crowd_that_is_unchecked_or_guesses_is_not_measured(accuracy, per_item):
    project = uploaded_crowd(accuracy, per_item)
    assert planning.measured_groups(project) == []
    reply = Api(project.owner, f"projects/{project.pk}/").send("GET", "plan/")
    assert (reply.status_code, "by chance" in reply.text) == (400, True)


def test_the_plan_costs_what_the_checklist_says_of_a_study():
    terms = {"prolific_reward": Decimal(1), "prolific_fee": 0.4, "prolific_vat": 0}
    project = known_project(100, labels_per_item=1, publish=False, **SETTINGS | terms)
    query = "plan/?accuracy=0.9&target=0.8&items=100&workers=1000&seconds=36&wage=10"
    [forecast] = Api(project.owner, f"projects/{project.pk}/").rows(query)
    [fixed] = forecast["options"]
    assert (fixed["cost"], fixed["cost_at_wage"]) == ("14.00", "14.00")
    assert fixed["hours"] == pytest.approx(0.1)  # ten HITs keep only ten workers busy
    checklist = signed_in(project.owner).get(reverse("setup", args=[project.pk]))
    assert checklist.context["cost"] == 14_000_000


def test_the_api_sets_quality_and_admission_and_decides():
    owner = make_user()
    client = api_client(owner)

    def send(method, path, **body):
        return getattr(client, method)(f"/api/v1/projects/{path}", body, "application/json")

    basics = {"name": "n", "kind": "choice", "question": "q", "choices": ["a", "b"]}
    assert send("post", "", **basics, adaptive=True, most_labels=5).json()["most_labels"] == 5
    assert send("post", "", **basics, gold_rate=2).status_code == 400
    project = known_project(owner=owner)
    worker, base = make_worker(project, "ann"), f"{project.pk}/"
    rules = send("put", base + "admission/", required=["Expert"], test_qualification="Tested")
    assert (rules.json()["required"], rules.json()["test_qualification"]) == (["Expert"], "Tested")
    send("post", base + "grants/", worker="ann", qualification="Expert")
    assert do_hit(worker)
    assert (
        send("post", base + "decisions/", worker="ann", action="stop").json()["status"] == "stopped"
    )
    assert send("post", base + "decisions/", worker="bob", action="stop").status_code == 400
    listed = client.get(f"/api/v1/projects/{base}decisions/").json()["results"]
    assert [each["kind"] for each in listed] == ["qualified", "stopped"]


def test_the_planner_does_not_count_on_a_rare_class_being_absent():
    text = "Noor " + "sailed on " * 15
    rows = [{"text": f"{text}{n}"} for n in range(20)]
    project = make_project(
        kind="tokens", config={"types": ["person"]}, items=rows, items_per_hit=20
    )
    for seed in range(3):
        rng = random.Random(seed)
        do_hit(make_worker(project), lambda item, rng=rng: {"person": [0] * (rng.random() < 0.7)})
    score()
    page = signed_in(project.owner).get(f"/projects/{project.pk}/planner/", {"target": "90"})
    (forecast,) = page.context["forecasts"]
    assert forecast.alone < 0.9
    assert [(each.name, each.per_item > 1) for each in forecast.options] == [("Fixed", True)]
    assert "count each class alike" in page.text


def test_a_worker_who_fails_the_test_is_told_once():
    project = known_project(gold=8, test_items=4, test_tries=1, test_reward=Decimal("0.1"))
    worker = make_worker(project)
    client, url = signed_in(worker.user), f"/work/{project.pk}/"
    assert "which pays $0.10." in client.get(url).text
    do_hit(worker)
    shown = client.get(url).text.partition("</main>")[0]
    assert "you scored 50%" in shown
    assert shown.count("no tries left") == 1


def test_practice_on_tokens_starts_with_a_passage_that_has_a_name():
    rows = [{"text": "It rained", "gold": "[]"}, {"text": "Noor sailed", "gold": "Noor"}]
    project = make_project(kind="tokens", config={"types": ["person"]}, items=rows)
    project.training_items = 1
    with locks.transaction():
        assert [item.data["text"] for item in gold.for_training(project)] == ["Noor sailed"]
