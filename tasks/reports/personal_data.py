"""All that the platform holds about one person, for them to take away."""

from collections.abc import Iterable
from typing import Any

from tasks.models import BatchLine, ProlificSubmission, Rejection, User, Worker
from tasks.models.money import exact


def held_about(user: User) -> dict[str, Any]:
    """Which items were gold is left out, as the person may still be at work."""
    return {
        "account": {
            "username": user.username,
            "name": user.display_name,
            "email": user.email,
            "role": user.role,
            "joined_at": user.date_joined,
            "last_sign_in_at": user.last_login,
        },
        "projects": [_part(worker) for worker in user.workers.select_related("project")],
    }


def _part(worker: Worker) -> dict[str, Any]:
    # By HIT and handle: the order in which answers were stored is no business of the worker's.
    answers = worker.answers.order_by("assignment", "item__handle")
    return {
        "project": worker.project.name,
        "known_as": worker.name,
        "status": worker.status,
        "status_reason": worker.status_reason,
        "joined_at": worker.joined_at,
        "consented_at": worker.consented_at,
        "hits": list(
            worker.assignments.values(
                "id",
                "status",
                "reward",
                "pay_state",
                "seconds",
                "reading_seconds",
                "created_at",
                "finished_at",
            )
        ),
        "answers": list(answers.values("assignment", "value", "seconds", "created_at")),
        "problems_reported": list(worker.problem_reports.values("text", "created_at")),
        "pay": _pay(worker),
    }


def _pay(worker: Worker) -> dict[str, Any]:
    entries: Iterable[Any] = worker.ledger.order_by("pk").values(
        "created_at", "kind", "source", "target", "assignment", "note", "micros"
    )
    rejections = Rejection.objects.filter(assignment__worker=worker)
    visits = ProlificSubmission.objects.filter(worker=worker)
    return {
        "currency": worker.project.currency,
        "payout_email": worker.payout_email,
        "ledger": [{"amount": exact(entry.pop("micros")), **entry} for entry in entries],
        "payouts": list(BatchLine.objects.filter(worker=worker).values("batch", "address")),
        "rejections": list(rejections.values("assignment", "reason", "appeal", "reply")),
        "prolific": visits.values("participant", "study", "session", "outcome").first(),
    }
