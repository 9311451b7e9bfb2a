"""Lists of workers with their scores, in one project or across all."""

from collections.abc import Mapping
from typing import Any

from django.db.models import F, Q, QuerySet

from annoplatform.plots.workers import DOUBTED, MAX_POINTS
from tasks.models import Worker, WorkerScore

RATES = ("accuracy", "sensitivity", "specificity")
ORDERS = {
    "name": "name",
    "project": "project__name",
    "labels": "n_labels",
    "status": "status",
    **{name: f"score__{name}" for name in (*RATES, "p_spammer", "seconds")},
}
GROUPS = {
    "doubted": ("May be no better than chance", Q(score__p_spammer__gt=DOUBTED)),
    "trusted": ("Trusted", Q(trusted=True)),
    **{value: (label, Q(status=value)) for value, label in Worker.Status.choices},
}


def filtered(workers: QuerySet[Worker], query: Mapping[str, Any]) -> QuerySet[Worker]:
    """By `q`, a part of the name, and `show`, one of `GROUPS`."""
    if search := query.get("q", "").replace("\0", "").strip():
        workers = workers.filter(name__icontains=search)
    if query.get("show") in GROUPS:
        workers = workers.filter(GROUPS[query["show"]][1])
    return workers


def in_order(workers: QuerySet[Worker], order: str) -> QuerySet[Worker]:
    """`order` is a key of `ORDERS`, after a minus for descending. The unscored come last."""
    column = F(ORDERS[order.removeprefix("-")])
    direction = column.desc if order.startswith("-") else column.asc
    rows = workers.select_related("score").defer("score__confusion")
    return rows.order_by(direction(nulls_last=True), "pk")


def plotted(workers: QuerySet[Worker], limit: int = MAX_POINTS) -> list[dict[str, Any]]:
    """The busiest workers as the rows that the figures take, with `pk` and `project`."""
    columns = ["n_labels", "p_spammer", "seconds", "accuracy_low", "accuracy_high", *RATES]
    busiest = WorkerScore.objects.filter(worker__in=workers).order_by("-n_labels", "pk")
    rows = busiest.values("pk", "project", "details", *columns, name=F("worker__name"))[:limit]
    return [row["details"] | dict(row) | {"worker": row["name"]} for row in rows]
