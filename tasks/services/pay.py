"""What workers earn."""

from tasks.models import Assignment, LedgerEntry

MICROS = 1_000_000


def earn(assignment: Assignment, already_paid_for: int) -> None:
    """Owe the worker the share of the reward that their newly stored answers stand for."""
    reward, size = int(assignment.reward * MICROS), len(assignment.slots)
    micros = reward * assignment.n_answered // size - reward * already_paid_for // size
    if micros:
        LedgerEntry.objects.create(
            project_id=assignment.project_id,
            worker_id=assignment.worker_id,
            assignment=assignment,
            key=f"hit:{assignment.pk}:{assignment.n_answered}",
            micros=micros,
        )
