"""The measured hourly wage: all pay over all time, on instructions, tests and returns too."""

import statistics
from dataclasses import dataclass
from decimal import Decimal
from math import inf

from django.db.models import Case, Count, F, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Least

from tasks.models import Assignment, Project, Worker
from tasks.models.people import WorkerQuerySet
from tasks.pay import balances, short_hits, study_pay
from tasks.pay.money import rounded, rounded_up, to_micros

Purpose, Status = Assignment.Purpose, Assignment.Status
# A HIT left open over lunch counts for this many times the usual HIT, or five minutes if more.
_SLOWEST, _NEVER_CUT = 4, 300.0
_RECENT_HITS = 200
_ENOUGH_HITS = 3


@dataclass(frozen=True)
class Wage:
    worker: Worker
    exact: balances.Balance
    seconds: float
    unpaid_seconds: float  # of those: on instructions, and on HITs that earned nothing
    hits: int  # submitted
    doubtful: bool
    floor: int
    visit: study_pay.Visit | None = None

    @property
    def balance(self) -> balances.Balance:
        return self.exact.payable(self.worker.project.currency)

    @property
    def earned(self) -> int:
        return self.balance.earned

    @property
    def hourly(self) -> int | None:
        """Giving money up does not make the work worse paid."""
        offered = self.exact.earned + self.exact.forfeited
        return round(offered * 3600 / self.seconds) if self.seconds else None

    @property
    def shortfall(self) -> int:
        """What a top-up gives. It rewards no doubtful work, and makes good no rejection."""
        if self.doubtful or not self.hits or self.worker.user_id is None:
            return 0
        offered = self.exact.earned + self.exact.rejected
        # The study's reward comes on finishing, or was withheld by a rejection.
        if self.visit and (not self.visit.outcome or self.visit.lost_reward):
            offered = self.visit.with_reward(offered, self.visit.reward)
        due = round(self.floor * self.seconds / 3600) - offered
        return rounded_up(max(due, 0), self.worker.project.currency)


@dataclass(frozen=True)
class Wages:
    workers: list[Wage]
    floor: int
    currency: str

    @property
    def median(self) -> int | None:
        """Without those whom Prolific pays for leaving early, as that is no wage."""
        stayed = (w for w in self.workers if not (w.visit and w.visit.left_early))
        rates = [wage.hourly for wage in stayed if wage.hits and wage.hourly is not None]
        return round(statistics.median(rates)) if rates else None

    @property
    def study_hourly(self) -> int | None:
        """What Prolific holds a study to: its reward, without bonuses, at the median time."""
        finished = [
            (wage.visit.terms, wage.seconds)
            for wage in self.workers
            if wage.visit and (wage.visit.done or wage.visit.outcome == study_pay.Outcome.FINISHED)
        ]
        # Seconds for a unit of pay, as each of a project's studies has its own reward.
        paces = [time / pay if (pay := _base_pay(terms)) else inf for terms, time in finished]
        usual = statistics.median(paces) if paces else 0
        return round(3600 / usual) if usual else None

    @property
    def balance(self) -> balances.Balance:
        return balances.total(wage.balance for wage in self.workers)

    @property
    def seconds(self) -> float:
        return sum(wage.seconds for wage in self.workers)

    @property
    def unpaid_share(self) -> float:
        return sum(wage.unpaid_seconds for wage in self.workers) / (self.seconds or 1)

    @property
    def n_short(self) -> int:
        return sum(wage.shortfall > 0 for wage in self.workers)

    @property
    def top_up(self) -> int:
        return sum(wage.shortfall for wage in self.workers)

    @property
    def median_below_floor(self) -> bool:
        return self._is_low(self.median)

    @property
    def study_below_floor(self) -> bool:
        return self._is_low(self.study_hourly)

    @property
    def below_floor(self) -> bool:
        return self.median_below_floor or self.study_below_floor

    def _is_low(self, hourly: int | None) -> bool:
        return hourly is not None and rounded(hourly, self.currency) < self.floor


def of_project(project: Project) -> Wages:
    wages = _wages(project, project.workers.all(), project.assignments.all(), None)
    return Wages(wages, to_micros(project.hourly_floor), project.currency)


def _base_pay(terms: Project) -> int:
    return to_micros(terms.prolific_reward or terms.reward * terms.prolific_hits)


def of_worker(worker: Worker) -> Wage:
    workers = worker.project.workers.filter(pk=worker.pk)
    found = _wages(worker.project, workers, worker.assignments.all(), worker)
    return found[0] if found else Wage(worker, balances.Balance(), 0, 0, 0, False, 0)


def _wages(
    project: Project, workers: WorkerQuerySet, hits: QuerySet[Assignment], only: Worker | None
) -> list[Wage]:
    time = Least("seconds", _limits(project))
    rows = hits.values_list("worker").annotate(
        time=Sum(time + F("reading_seconds")),
        unpaid=Sum(Case(When(earned=0, then=time), default=0.0) + F("reading_seconds")),
        hits=Count("pk", filter=Q(status=Status.SUBMITTED) & ~Q(purpose=Purpose.TRAINING)),
    )
    times = {worker: rest for worker, *rest in rows}
    books = balances.books(project, only)
    doubtful = set(workers.in_doubt().values_list("pk", flat=True))
    people = workers.exclude(source__in=Worker.FROM_FILES)
    paid = [worker for worker in people if worker.pk in times or worker.pk in books.exact]
    floor, wages = to_micros(project.hourly_floor), []
    for worker in paid:
        pk, (seconds, unpaid, n_hits) = worker.pk, times.get(worker.pk, (0, 0, 0))
        exact, visit = books.exact.get(pk, balances.Balance()), books.visits.get(pk)
        wages.append(Wage(worker, exact, seconds, unpaid, n_hits, pk in doubtful, floor, visit))
    return wages


def _limits(project: Project) -> Case:
    """The most time that one HIT counts for. A long test or practice gets more."""
    submitted = project.assignments.filter(purpose=Purpose.WORK, status=Status.SUBMITTED)
    recent = list(submitted.order_by("-pk").values_list("seconds", flat=True)[:_RECENT_HITS])
    usual = statistics.median(recent) if recent else project.time_limit_seconds or 0
    limit = float(max(_SLOWEST * usual, _NEVER_CUT))
    sizes = {Purpose.TRAINING: project.training_items, Purpose.TEST: project.test_items}
    return Case(
        *(
            When(purpose=purpose, then=Value(limit * max(size / project.items_per_hit, 1.0)))
            for purpose, size in sizes.items()
        ),
        default=Value(limit),
    )


def expected_hourly(project: Project) -> int | None:
    """What the present reward comes to at the pace of the latest HITs, before any bonus."""
    ended = project.assignments.exclude(status=Status.OPEN).order_by("-pk")
    timed = ended.annotate(time=Least("seconds", _limits(project)) + F("reading_seconds"))
    rows = list(timed.values_list("purpose", "n_answered", "slots", "time")[:_RECENT_HITS])
    worked = [(n, len(slots)) for purpose, n, slots, _ in rows if purpose == Purpose.WORK]
    earned = sum(short_hits.share(project, project.reward, size) * n / size for n, size in worked)
    seconds = sum(row[3] for row in rows)
    if sum(n / size for n, size in worked) < _ENOUGH_HITS or not seconds:
        return None
    return to_micros(earned * Decimal(3600 / seconds))
