"""Swaps are where an answer that is renamed twice, or not at all, shows."""

import threading

import pytest

from tasks.classes import changing
from tasks.work import claiming, submitting
from tests.support.classes import change, finish, stored
from tests.support.invariants import check_invariants
from tests.support.making import entries, make_project, make_worker, score
from tests.support.racing import at_once

pytestmark = pytest.mark.django_db(transaction=True)


def test_every_answer_keeps_its_meaning_through_swaps_while_workers_submit(monkeypatch):
    monkeypatch.setattr(changing, "BATCH", 8)
    project = make_project(items=24, labels_per_item=4, items_per_hit=2)
    workers, done = [make_worker(project) for _ in range(4)], threading.Event()

    def work(worker):
        """As a page does that was opened before the first swap."""
        while not done.is_set() and (claim := claiming.claim(worker)):
            answers = [entry | {"class_version": 0} for entry in entries(claim, "yes")]
            submitting.submit(worker.user, claim.assignment.pk, answers)

    def fit():
        while not done.wait(0.2):
            score()

    def swap():
        try:
            while not project.answers.exists():
                done.wait(0.02)
            for _ in range(3):
                change(project, rename={"yes": "no", "no": "yes"})
                finish(project)
        finally:
            done.set()

    at_once(lambda part: part(), [swap, fit, *(lambda w=w: work(w) for w in workers)])
    assert {(value, *labels) for value, labels in stored(project)} == {("no", "no")}
    assert set(project.item_scores.values_list("label", flat=True)) <= {"no"}
    check_invariants(project)
