"""The short jobs' failures, kept for each project: its owner sees them, and the work backs off."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from django.utils import timezone

from tasks.db import turns
from tasks.models import Project, Setback

Work = Callable[[int], int | None]
LIMIT = 120.0  # seconds for one project's turn


def each_project(job: str, project_ids: Iterable[int], work: Work) -> int:
    """Call `work` with each project's id, as a turn of its own. Returns the sum of the results."""
    failed = {each.project_id: each for each in Setback.objects.filter(job=job)}
    # One that failed gets a turn even if its work is gone, which takes the notice down.
    retries = sorted(filter(_has_waited, failed.values()), key=lambda each: each.failures)
    due = [*sorted(set(project_ids) - set(failed)), *(each.project_id for each in retries)]
    return turns.take(_turns(job, due, work))


def _turns(job: str, project_ids: list[int], work: Work) -> Iterator[turns.Turn]:
    for pk in project_ids:
        # Asked late, as another thread may have just failed.
        setback = Setback.objects.filter(job=job, project=pk).first()
        if setback is None or _has_waited(setback):
            failures = setback.failures if setback else 0
            yield turns.Turn(
                f"{job}:{pk}",
                partial(_try_again, job, work, pk) if setback else partial(work, pk),
                turns.time_limit(LIMIT, failures),
                partial(_record, job, pk, failures + 1),
                is_retry=setback is not None,
            )


def _has_waited(setback: Setback) -> bool:
    return turns.has_waited(setback.retry_at, turns.back_off(setback.failures))


def backing_off(job: str) -> set[int]:
    """The ids of the projects that wait after a failure."""
    return {each.project_id for each in Setback.objects.filter(job=job) if not _has_waited(each)}


def _try_again(job: str, work: Work, project_id: int) -> int | None:
    done = work(project_id)
    Setback.objects.filter(job=job, project=project_id).delete()
    return done


def _record(job: str, project_id: int, failures: int, failure: turns.Failure) -> None:
    fields = {
        "failures": failures,
        "error": failure.summary,
        "retry_at": timezone.now() + turns.back_off(failures),
    }
    if Project.with_deleted.filter(pk=project_id).exists():
        Setback.objects.update_or_create(job=job, project_id=project_id, defaults=fields)
