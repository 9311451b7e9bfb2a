"""What a project has cost and will cost, and what one worker has made of it."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import QuerySet, Sum

from tasks.models import LedgerEntry, Project, Worker
from tasks.reports.progress import Progress

_RECENT_HITS = 200


@dataclass(frozen=True)
class Spend:
    spent: Decimal
    forecast: Decimal  # in all, once every item has its labels


@dataclass(frozen=True)
class Earnings:
    earned: Decimal
    hourly: Decimal | None


def spend(project: Project, counts: Progress) -> Spend:
    """Answers to come are priced as those so far, with their share of gold, tests and bonuses."""
    spent = _total(project.ledger.all())
    each = project.reward / project.items_per_hit
    if counts.collected >= 10 * project.items_per_hit:
        each = spent / counts.collected
    left = 0 if project.status == Project.Status.CLOSED else counts.wanted - counts.collected
    return Spend(round(spent, 2), round(spent + each * left, 2))


def earnings(worker: Worker) -> Earnings:
    """The wage is the pay for a HIT over the median time of the worker's latest HITs."""
    earned = _total(worker.ledger.all())
    hits = worker.assignments.filter(status="submitted", started_at__isnull=False, reward__gt=0)
    times = hits.order_by("-pk").values_list("started_at", "finished_at")[:_RECENT_HITS]
    seconds = sorted((end - start).total_seconds() for start, end in times if start and end)
    if not seconds or not (median := seconds[len(seconds) // 2]):
        return Earnings(round(earned, 2), None)
    return Earnings(round(earned, 2), round(earned / hits.count() * 3600 / Decimal(median), 2))


def _total(entries: QuerySet[LedgerEntry]) -> Decimal:
    return Decimal(entries.aggregate(micros=Sum("micros", default=0))["micros"]).scaleb(-6)
