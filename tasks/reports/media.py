"""Who may see an item, and which uploaded file a cell of it names."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from django.db.models import Q
from django.utils import timezone

from annoplatform.kinds.media import is_address
from tasks.models import Assignment, Item, MediaFile, Project, User, Worker
from tasks.models.files import without_staged
from tasks.reports.visibility import managed_projects

_PREVIEW_SIZES = {"image-grid": 6, "correction": 3}  # these show several items at once


def columns_seen(project: Project, item: Item) -> list[str]:
    """The item's columns that reach a worker."""
    shown = [] if project.kind == "html" else project.shown_columns
    names = dict.fromkeys([*shown, *project.task.columns_read(item.data)])
    return [name for name in names if name in item.data]


def preview_items(project: Project, *, whole_hit: bool = False) -> list[Item]:
    """The items shown before a HIT is accepted: always the same ones, and never gold."""
    size = project.items_per_hit
    if not whole_hit:
        size = min(size, _PREVIEW_SIZES.get(project.kind, 1))
    return list(project.items.filter(gold__isnull=True).order_by("pk")[:size])


def visible_item(
    project: Project, user: User, handle: int
) -> tuple[Item, Assignment | None] | None:
    """Find an item in the user's current HIT or in their preview; None if it is in neither."""
    worker = project.workers.filter(user=user).first()
    if worker:
        for assignment in worker.assignments.filter(still_submittable()):
            for slot in assignment.slots:
                if slot["handle"] == handle:
                    return project.items.get(pk=slot["item"]), assignment
    if managed_projects(user).filter(pk=project.pk).exists():
        previewed = preview_items(project, whole_hit=True)
    elif worker and is_offered_work(worker):
        previewed = preview_items(project)
    else:
        return None
    return next(((item, None) for item in previewed if item.handle == handle), None)


def is_offered_work(worker: Worker) -> bool:
    project = worker.project
    return (
        project.status == Project.Status.OPEN
        and worker.status not in (Worker.Status.PAUSED, Worker.Status.STOPPED)
        and (not project.consent or worker.consented_at is not None)
    )


def still_submittable() -> Q:
    """Open HITs, and those that ran out so lately that their answers are still taken."""
    return Q(
        status__in=[Assignment.Status.OPEN, Assignment.Status.EXPIRED],
        expires_at__gt=timezone.now() - Assignment.LATE_GRACE,
    )


def find_file(project: Project, name: str) -> MediaFile | None:
    """A cell may leave out the zip's folders, as long as only one file then fits."""
    name = MediaFile.tidy_name(name)
    alike = project.media.filter(base_name=PurePosixPath(name).name)
    if exact := alike.filter(name=name).first():
        return exact
    fitting = alike.filter(name__endswith=f"/{name}")[:2]
    return fitting[0] if len(fitting) == 1 else None


def lacks_files(project: Project) -> bool:
    """Whether a zip has been forgotten. Only the first and last items are tried, to be quick."""
    items = without_staged(project.items.order_by("pk"))
    ends = filter(None, {items.first(), items.last()})
    return any(not find_file(project, name) for _, name in _files_named(project, ends))


def missing_files(project: Project) -> Iterator[tuple[Item, str]]:
    """The items that name a file which no zip has supplied, each with that name."""
    endings = Counter(
        name.split("/", skipped)[-1]
        for name in project.media.values_list("name", flat=True)
        for skipped in range(name.count("/") + 1)
    )
    whole = set(project.media.values_list("name", flat=True))
    items = project.items.order_by("pk").only("name", "data", "project").iterator()
    for item, name in _files_named(project, items):
        if name not in whole and endings[name] != 1:
            yield item, name


def _files_named(project: Project, items: Iterable[Item]) -> Iterator[tuple[Item, str]]:
    task = project.task
    for item in items:
        media = task.media_columns(item.data)
        for column in columns_seen(project, item) if media else ():
            if column in media and not is_address(name := MediaFile.tidy_name(item.data[column])):
                yield item, name
