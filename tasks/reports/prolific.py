"""Where a Prolific participant stands, and their way back."""

from urllib.parse import urlencode

from django.conf import settings
from django.db.models import Count, Q

from tasks.models import Assignment, Project, ProlificSubmission, Worker

Outcome = ProlificSubmission.Outcome
_SCREENING = ("test_failed", "not_qualified", "blocked", "worker_stopped", "consent_needed")


def is_done(worker: Worker) -> bool:
    """Whether they have done the study's HITs, or have already gone back to Prolific."""
    done = Q(
        worker__assignments__purpose=Assignment.Purpose.WORK,
        worker__assignments__status=Assignment.Status.SUBMITTED,
        worker__assignments__n_answered__gt=0,
    )
    visits = ProlificSubmission.objects.filter(worker=worker)
    return any(
        outcome or hits >= worker.project.prolific_hits
        for outcome, hits in visits.values_list("outcome").annotate(
            hits=Count("worker__assignments", filter=done)
        )
    )


def outcome_for(worker: Worker, reason: str) -> str:
    """Why they go back, where `reason` is the code of why they get no HIT.

    Whoever did real work has finished, even if stopped: a score may end work but not reject it.
    """
    if worker.assignments.filter(purpose=Assignment.Purpose.WORK, n_answered__gt=0).exists():
        return Outcome.FINISHED
    return Outcome.SCREENED_OUT if reason in _SCREENING else Outcome.NO_WORK


def completion_code(project: Project, outcome: str) -> str:
    return getattr(project, f"prolific_{outcome}_code", "")


def exit_url(code: str) -> str:
    return f"{settings.PROLIFIC_EXIT_URL}?{urlencode({'cc': code})}"
