"""Deleting items and scores so that `results/` reports it.

Any other change shows on the row itself (see `pipelines/publishing.py`). A deleted row cannot.
"""

from collections.abc import Iterable

from django.db.models import QuerySet

from tasks.db import bulk, locks
from tasks.models import Item, ItemScore


def before_deleting_items(item_ids: Iterable[int]) -> None:
    """Call it in the transaction that deletes them. It locks them and their scores."""
    ids = list(item_ids)
    items = locks.items(ids)
    locks.ids(ItemScore.objects.filter(item__in=ids))
    _outdate(items)


def delete_scores(scores: QuerySet[ItemScore]) -> None:
    """Delete a batch of scores whose items stay. Call it in a transaction."""
    if ids := locks.ids(scores):
        _outdate(Item.objects.filter(pk__in=ids))
        ItemScore.objects.filter(pk__in=ids).delete()


def _outdate(items: QuerySet[Item]) -> None:
    shown = items.filter(reported__in=(Item.Reported.OPEN, Item.Reported.FINISHED))
    # Every writer of results goes in the order of their names, so none waits for another in turn.
    if rows := sorted(shown.values_list("project", "name")):
        sql = "UPDATE tasks_result SET outdated = TRUE WHERE project_id = %s AND name = %s"
        bulk.execute(sql, rows)
