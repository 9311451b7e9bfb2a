"""Who may be given work."""

import math

from tasks.admission import joining, requirements
from tasks.errors import NotAllowed
from tasks.models import Assignment, Project, Worker
from tasks.pay import prolific

_NOT_OPEN = {
    Project.Status.DRAFT.value: "This project has not been published yet.",
    Project.Status.PAUSED.value: "The requester has paused this project. Please come back later.",
    Project.Status.CLOSED.value: "This project has finished.",
}


def refusal(worker: Worker) -> NotAllowed | None:
    """Why the worker gets no new HIT, in words for them; None if they may have one."""
    project = worker.project
    if worker.invitation_revoked:
        return joining.not_invited_any_more(worker.project)
    if worker.status in Worker.GIVEN_NO_WORK:
        reason = worker.status_reason or "The requester has no more work for you here."
        return NotAllowed(reason, code=f"worker_{worker.status}")
    if worker.source == Worker.Source.PROLIFIC and prolific.is_done(worker):
        return NotAllowed("Your part in this study is over. Thank you.", code="study_done")
    if project.status != Project.Status.OPEN:
        return NotAllowed(_NOT_OPEN[project.status], code=project.status)
    if project.suspended:
        kept = "" if project.unpaid else " What you have earned in it is kept."
        return NotAllowed(f"This project is on hold.{kept}", code=Project.Status.PAUSED.value)
    if barred := requirements.restriction(worker):
        return NotAllowed(barred[0], code=barred[1])
    out_of_tries = worker.tests_taken >= project.test_tries
    if out_of_tries and Assignment.Purpose.TEST in requirements.steps_left(worker):
        return NotAllowed(requirements.FAILED, code="test_failed")
    if share_left(worker) <= 0:
        reason = "You have done as much of this project as one worker may. Thank you."
        return NotAllowed(reason, code="share_reached")
    if project.consent and worker.consented_at is None:
        return NotAllowed("Please read and accept the consent form first.", code="consent_needed")
    return None


def share_left(worker: Worker) -> int:
    """How many more items the cap on one worker's share allows; a whole HIT's without a cap."""
    project = worker.project
    if project.answer_cap is None:
        return project.items_per_hit
    return project.answer_cap - (worker.n_answers - worker.n_gold)


def refresh_cap(project: Project) -> None:
    """Turn the share into a number of items. Call it when either may have changed."""
    cap = None
    if project.share_cap is not None:
        items = project.items.not_gold().count()
        cap = max(math.floor(project.share_cap * items + 1e-9), 1)
    if cap != project.answer_cap:
        project.answer_cap = cap
        Project.objects.filter(pk=project.pk, share_cap=project.share_cap).update(answer_cap=cap)
