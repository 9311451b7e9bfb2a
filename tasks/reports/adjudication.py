"""The items that most need a requester's ruling."""

from django.db.models import Case, F, QuerySet, When

from tasks.models import Item, Project
from tasks.reports.items import ItemFilter, find_items, has_difficulty
from tasks.reports.progress import current_run

QUEUES = ("reported", "gold", "uncertain")
_UNCERTAIN_UP_TO = 0.8
MOST_COUNTED = 1_000


def queue(project: Project, name: str) -> QuerySet[Item]:
    """One of `QUEUES`, the most pressing item first. A ruling takes an item out of all three."""
    if name == "reported":
        return find_items(project, ItemFilter(status="reported"))
    if name == "gold":
        return _contradicted_gold(project)
    order = "hardest" if has_difficulty(project) else "least-confident"
    items = find_items(project, ItemFilter(confidence_to=uncertain_up_to(project), order=order))
    items = items.filter(ruling=None, gold__isnull=True, score__n_labels__gt=0)
    if project.status == Project.Status.OPEN:
        # More labels are cheaper than the requester's time.
        items = items.filter(score__n_labels__gte=F("wanted"))
    return items


def uncertain_up_to(project: Project) -> float:
    """An adaptive project says how sure it wants to be, and hands over what stays in doubt."""
    return project.target_confidence if project.adaptive else _UNCERTAIN_UP_TO


def queue_size(project: Project, name: str) -> int:
    """Counted no further than `MOST_COUNTED`."""
    return queue(project, name).order_by().values("pk")[:MOST_COUNTED].count()


def queue_sizes(project: Project) -> dict[str, int]:
    return {name: queue_size(project, name) for name in QUEUES}


def _contradicted_gold(project: Project) -> QuerySet[Item]:
    run = current_run(project)
    suspects = ((run and run.summary.get("gold")) or {}).get("suspect", [])
    ids = list(dict.fromkeys(suspect["item_id"] for suspect in suspects))
    surest_first = Case(*(When(pk=pk, then=rank) for rank, pk in enumerate(ids)), default=0)
    items = Item.objects.filter(pk__in=ids, gold__isnull=False).select_related("score", "ruling")
    return items.order_by(surest_first if ids else "pk")
