"""What the page tells a worker about their pay, their standing and the work that is left."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tasks.models import Assignment, Project, Worker
from tasks.models.money import exact, in_words
from tasks.reports import assignments, notices
from tasks.reports.pay import balances, commitments, wages
from tasks.reports.pay.terms import pay_terms, rejection_notices
from tasks.reports.work_left import scores_are_behind, work_left
from tasks.services import eligibility, finishing, onboarding
from tasks.services.errors import NotAllowed
from tasks.views.tags import money

_TITLES = {
    "closed": "This project has finished",
    "study_done": "You have finished",
    "test_failed": "You did not pass the test",
    "worker_stopped": "No more work in this project",
    "draft": "Not open yet",
    "paused": "Paused for now",
}
_WORTH_WAITING = ("nothing_free", "paused", "draft")


@dataclass(frozen=True)
class Rest:
    """Why there is no HIT to offer."""

    code: str
    title: str
    message: str

    @property
    def may_pass(self) -> bool:
        return self.code in _WORTH_WAITING


def rest(worker: Worker) -> Rest | None:
    try:
        eligibility.check(worker)
    except NotAllowed as refusal:
        title = _TITLES.get(refusal.code, "No more work for now")
        return Rest(refusal.code, title, str(refusal))
    left = work_left(worker)
    if left.hits and not commitments.has_room(worker.project, worker):
        message = "The requester's budget is taken up for now, though some of it may come free."
        return Rest("nothing_free", "Nothing free just now", message)
    if left.hits:
        return None
    if worker.project.adaptive and scores_are_behind(worker.project):
        message = "The latest answers are being scored, and some items may need another look."
        return Rest("nothing_free", "Nothing free just now", message)
    if left.held_by_others:
        message = "Other workers hold the remaining items, and some may come back."
        return Rest("nothing_free", "Nothing free just now", message)
    return Rest("finished", "You have finished", "There is nothing left for you here. Thank you.")


def unearned(project: Project) -> dict[str, Any]:
    return {
        "reward": money(project.reward, project.currency),
        "earned": money(0, project.currency),
        "terms": pay_terms(project),
    }


def summary(worker: Worker) -> dict[str, Any]:
    project, held = worker.project, assignments.held_by(worker)
    balance = balances.of_worker(worker)
    return {
        "reward": money(held.reward if held else project.reward, project.currency),
        "earned": money(exact(balance.earned), project.currency),
        "notices": notices.worker_notices(worker)
        + (rejection_notices(worker) if balance.rejected else []),
    }


def offer(worker: Worker) -> dict[str, Any]:
    """What to know before accepting."""
    hourly = wages.expected_hourly(worker.project)
    return {
        "left": work_left(worker),
        "hourly": hourly and in_words(hourly, worker.project.currency),
        "terms": pay_terms(worker.project),
        "qualification": notices.qualification_needed(worker),
    }


def feedback(worker: Worker, values: Mapping[int, Any]) -> list[dict[str, Any]]:
    """Mark answers to the training HIT that the worker holds. No other HIT is ever marked."""
    held, task = assignments.held_by(worker), worker.project.task
    if held is None or held.purpose != Assignment.Purpose.TRAINING:
        raise NotAllowed("Answers are shown only in practice.")
    marks = []
    for handle, item in finishing.items_by_handle(held).items():
        if handle in values and item.gold:
            labels = finishing.read_answer(worker, item, values[handle], None).labels
            right, why = onboarding.training_feedback(worker, item, labels)
            answer = task.describe(item.gold, item.data)
            text = f"{'Right' if right else 'Not quite'}. The answer is: {answer}"
            text += f". {why}" if why else ""
            marks.append({"item": handle, "level": "success" if right else "warning", "text": text})
    return marks
