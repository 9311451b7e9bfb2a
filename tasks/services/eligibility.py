"""Who may be given work."""

from tasks.models import Project, Worker
from tasks.services.errors import NotAllowed

_NOT_OPEN = {
    Project.Status.DRAFT.value: "This project has not been published yet.",
    Project.Status.PAUSED.value: "The requester has paused this project. Please come back later.",
    Project.Status.CLOSED.value: "This project has finished.",
}


def check(worker: Worker) -> None:
    """Raise NotAllowed, with the reason in words for the worker, if they get no new HIT."""
    project = worker.project
    if worker.status in (Worker.Status.PAUSED, Worker.Status.STOPPED):
        reason = worker.status_reason or "The requester has no more work for you here."
        raise NotAllowed(reason, code=f"worker_{worker.status}")
    if project.status != Project.Status.OPEN:
        raise NotAllowed(_NOT_OPEN[project.status], code=project.status)
    if project.consent and worker.consented_at is None:
        raise NotAllowed("Please read and accept the consent form first.", code="consent_needed")
