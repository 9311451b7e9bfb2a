"""Finding and masking personal data in what workers would be shown."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from annoplatform._batches import batched
from annoplatform.errors import InputError
from annoplatform.kinds.base import Row
from annoplatform.kinds.media import medium_of
from annoplatform.kinds.privacy import CATEGORIES, Finding, find_personal_data, mask_personal_data
from tasks.db import audit_log, bulk, locks
from tasks.models import Item, Project, User
from tasks.models.items import ItemQuerySet
from tasks.projects import changes
from tasks.projects.media import media_columns, row_columns_seen


def mask_items(project: Project, categories: Collection[str], *, actor: User) -> int:
    """Overwrite the findings, for good, in withdrawn items too. Returns how many others changed."""
    if not categories or not set(categories) <= set(CATEGORIES):
        raise InputError(f"Choose what to mask: {', '.join(CATEGORIES)}.", field="categories")
    # A first pass only looks, so that an item which cannot be masked leaves all as they were.
    columns = {
        item.pk: list(found)
        for item, found in items_with_findings(project)
        if _mask(project, item, found, categories)
    }
    count = len(columns)
    for item, found in items_with_findings(project, project.items.withdrawn()):
        with suppress(InputError):  # it cannot be mended, and must not hold up the others
            if _mask(project, item, found, categories):
                columns[item.pk] = list(found)
    for batch in batched(columns, _BATCH):
        with bulk.short_write():
            items = list(locks.items(batch))
            for item in items:
                _mask(project, item, columns[item.pk], categories)
            Item.objects.bulk_update(items, ["data"])
            Item.objects.bulk_update([item for item in items if item.gold], ["gold"])
    changes.request_refit(project.pk)
    detail = f"{', '.join(categories)} in {count} items"
    audit_log.record(actor, "masked personal data", detail, project=project)
    return count


def _mask(
    project: Project, item: Item, columns: Iterable[str], categories: Collection[str]
) -> bool:
    """Change the item without saving it. Returns whether there was anything to mask."""
    task, before = project.task, item.data
    item.data = before | {name: mask_personal_data(before[name], categories) for name in columns}
    if task.units(item.data) != task.units(before):
        raise InputError(f"Masking would change the tokens of item {item.name!r}. Mend it by hand.")
    if item.gold and task.classes is None:  # a known text repeats what the item says
        item.gold = [label and mask_personal_data(label, categories) for label in item.gold]
    return item.data != before


MAX_EXAMPLES = 100
_BATCH = 500
_CONTEXT = 40  # characters on either side


@dataclass(frozen=True)
class Example:
    item: str
    column: str
    category: str
    before: str
    text: str
    after: str


@dataclass
class Findings:
    items: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)


def items_with_findings(
    project: Project, among: ItemQuerySet | None = None
) -> Iterator[tuple[Item, dict[str, list[Finding]]]]:
    for item in (project.items.current() if among is None else among).order_by("pk").iterator():
        if found := findings_in(project, item.data):
            yield item, found


def findings_in(project: Project, row: Row) -> dict[str, list[Finding]]:
    """By column, of those that workers see. Names of media are left alone."""
    found = {
        column: findings
        for column, cell in row.items()
        if (findings := find_personal_data(cell)) and not medium_of(cell)
    }
    if not found:
        return {}
    seen = set(row_columns_seen(project, row)) - set(media_columns(project, row))
    return {column: found[column] for column in found if column in seen}


def findings(project: Project) -> Findings:
    summary = Findings()
    for item, by_column in items_with_findings(project):
        summary.items += 1
        for column, found in by_column.items():
            summary.counts.update(finding.category for finding in found)
            cell = item.data[column]
            for category, start, end, text in found[: MAX_EXAMPLES - len(summary.examples)]:
                before, after = cell[max(0, start - _CONTEXT) : start], cell[end : end + _CONTEXT]
                summary.examples.append(Example(item.name, column, category, before, text, after))
    return summary
