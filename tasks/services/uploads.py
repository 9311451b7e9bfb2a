"""Storing a file of items, or of labels collected elsewhere."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from tasks.models import Item, Project
from tasks.services import changes, projects


@transaction.atomic
def add_items(project: Project, rows: Iterable[Mapping[str, str]]) -> int:
    """Add rows that are already in memory. `id` names an item and `gold` is its known answer."""
    task, items, count = project.task, [], project.items.count()
    for number, row in enumerate(rows, count + 1):
        data = {name: text for name, text in row.items() if name not in ("id", "gold")}
        task.units(data)
        gold = task.labels(task.parse_cell(row["gold"], data), data) if row.get("gold") else None
        wanted = 0 if gold else project.labels_per_item
        name = row.get("id", str(number))
        items.append(Item(project=project, name=name, data=data, gold=gold, wanted=wanted))
        project.columns += [name for name in data if name not in project.columns]
    projects.check_columns(project, project.columns)
    Item.objects.bulk_create(items, batch_size=1_000)
    project.save(update_fields=["columns"])
    changes.request_refit(project.pk)
    return len(items)
