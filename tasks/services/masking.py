"""Masking the personal data in a project's items."""

from collections.abc import Collection

from django.db import transaction

from annoplatform.errors import InputError
from annoplatform.kinds.privacy import CATEGORIES, mask_personal_data
from tasks.models import Item, Project, User
from tasks.reports.privacy import items_with_findings
from tasks.services import audit_log, changes


def mask_items(project: Project, categories: Collection[str], *, actor: User) -> int:
    """Overwrite the findings, for good. Returns how many items changed."""
    if not categories or not set(categories) <= set(CATEGORIES):
        raise InputError(f"Choose what to mask: {', '.join(CATEGORIES)}.", field="categories")
    task, changed = project.task, []
    for item, by_column in items_with_findings(project):
        masked = {name: mask_personal_data(item.data[name], categories) for name in by_column}
        data = item.data | masked
        if data == item.data:
            continue
        if task.units(data) != task.units(item.data):
            raise InputError(
                f"Masking would change the tokens of item {item.name!r}. Mend it by hand."
            )
        item.data = data
        if item.gold and task.classes is None:  # a known text repeats what the item says
            item.gold = [label and mask_personal_data(label, categories) for label in item.gold]
        changed.append(item)
    with transaction.atomic():
        Item.objects.bulk_update(changed, ["data"], batch_size=500)
        Item.objects.bulk_update([item for item in changed if item.gold], ["gold"], batch_size=500)
        changes.request_refit(project.pk)
        detail = f"{', '.join(categories)} in {len(changed)} items"
        audit_log.record(actor, "masked personal data", detail, project=project)
    return len(changed)
