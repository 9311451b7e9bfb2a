"""The stages that give items back the gold and the columns that they had before an upload."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annoplatform.errors import InputError
from annoplatform.kinds.base import Kind, Row, UnitLabels
from tasks.db import locks
from tasks.editing.take_back.batches import Turn
from tasks.imports import item_values
from tasks.models import Item, Project, ReplacedValue, Ruling, Upload
from tasks.projects import revising
from tasks.projects.revising import Edit

GOLD, DATA = ReplacedValue.Field.GOLD, ReplacedValue.Field.DATA
Records = dict[str, ReplacedValue]  # of one item, by field


def restore(turn: Turn) -> None:
    """Whatever has been changed again since, by a person or a later file, stays as it is."""
    project, records = turn.project, turn.upload.replaced_values
    batch = records.filter(item__in=turn.next_ids(records.all(), by="item_id"))
    by_item: dict[int, Records] = defaultdict(dict)
    for record in batch:
        by_item[record.item_id][record.field] = record
    turn.done += sum(map(len, by_item.values()))
    _hand_to_later_uploads(turn.upload, by_item)
    by_item |= _of_successors(project, by_item)
    task, edits, emptied, of_withdrawn = project.task, {}, [], {}
    for item in locks.items(by_item).select_related("ruling", "sampled"):
        data = item.data if item.is_withdrawn else _earlier_data(task, item, by_item[item.pk])
        gold = _earlier_gold(task, item, data or item.data, by_item[item.pk])
        if item.is_withdrawn or data is None:
            of_withdrawn[item.pk] = gold
            emptied += [item.pk] * (not item.is_withdrawn)
        elif (data, gold) != (item.data, item.gold):
            edits[item.pk] = Edit(data, gold)
    batch.delete()
    item_values.store(GOLD, of_withdrawn)
    # All their content came from this file, so they go the way of the items that it added.
    Item.objects.filter(pk__in=emptied).update(upload=turn.upload)
    if edits:
        revising.revise(project, edits)


def _of_successors(project: Project, by_item: dict[int, Records]) -> dict[int, Records]:
    """An edit by hand passes an item's gold and other columns on to its successor."""
    withdrawn = Item.objects.filter(pk__in=by_item).withdrawn().order_by("pk")
    records = {name: by_item[pk] for pk, name in withdrawn.values_list("pk", "name")}
    uploads = dict(withdrawn.values_list("name", "upload"))
    found = project.items.current().filter(name__in=records).exclude(pk__in=by_item)
    rows = found.values_list("pk", "name", "upload")
    return {pk: records[name] for pk, name, upload in rows if upload == uploads[name]}


def _hand_to_later_uploads(upload: Upload, by_item: dict[int, Records]) -> None:
    """If one of them is taken back, what returns is what stood before this upload."""
    first = min((each.pk for records in by_item.values() for each in records.values()), default=0)
    others = ReplacedValue.objects.filter(item__in=by_item, pk__gt=first).exclude(
        replaced_by=upload
    )
    for later in others.order_by("pk"):
        own = by_item[later.item_id].get(later.field)
        if own is None or later.pk < own.pk:
            continue
        if later.field == GOLD:
            later.before = own.before if later.before == own.after else later.before
            del by_item[later.item_id][GOLD]
        elif later.before and own.before:
            shared = [name for name in later.before if name in own.before]
            later.before |= {name: own.before.pop(name) for name in shared}
        later.save(update_fields=["before"])


def _earlier_data(task: Kind, item: Item, records: Records) -> dict[str, str] | None:
    """None if too little would be left to show."""
    if (record := records.get(DATA)) is None:
        return item.data
    data, given = dict(item.data), record.after or {}
    for name, text in (record.before or {}).items():
        if text is None:
            data.pop(name, None)
        elif data.get(name) == given.get(name):
            data[name] = text
    try:
        revising.check_data(task, data)
    except InputError:
        return None
    return data


def _earlier_gold(task: Kind, item: Item, data: Row, records: Records) -> UnitLabels | None:
    record, is_same = records.get(GOLD), data == item.data
    kept = item.gold if is_same else revising.gold_kept(task, item.data, data, item.gold)
    if record is None:
        return kept
    sampled = getattr(item, "sampled", None)
    before = sampled.labels if sampled and sampled.labelled_at else record.before
    before = before if _fits(task, data, before) else None
    if ruling := getattr(item, "ruling", None):
        _restore_under(ruling, record.after, before)
        return None
    return before if item.gold == record.after else kept


def _restore_under(ruling: Ruling, given: Any, before: Any) -> None:
    """A ruled item is never gold, but would be again if the ruling were undone."""
    if ruling.replaced["gold"] == given:
        ruling.replaced["gold"] = before
        ruling.save(update_fields=["replaced"])


def _fits(task: Kind, data: Row, gold: UnitLabels | None) -> bool:
    """The task's settings may have changed while nothing in use stood in their way."""
    if gold is None:
        return True
    try:
        if len(gold) != len(task.units(data)):
            return False
    except InputError:
        return False
    return not task.classes or set(gold) <= {*task.classes, None}


def unrecorded_gold() -> Q:
    """The condition that an item's gold came neither from the sample nor from a recorded upload."""
    recorded = ReplacedValue.objects.filter(item=OuterRef("pk"), field=GOLD)
    return Q(~Exists(recorded), Item.is_current(), gold__isnull=False, sampled__labelled_at=None)


def clear_unrecorded_gold(turn: Turn) -> None:
    ids = turn.next_ids(turn.project.items.all(), unrecorded_gold())
    still = locks.items(ids).gold().values_list("pk", flat=True)
    revising.set_gold(turn.project, dict.fromkeys(still))
    turn.done += len(ids)
