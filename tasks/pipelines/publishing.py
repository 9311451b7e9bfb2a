"""Finding what has changed in a project's items, and giving each change its position.

An item and its score each keep what was last reported of them, and a partial index holds the rows
that now differ from that. So no writer has to announce a change, and a transaction that commits
late is simply found later. Positions are given under the project's lock, so they commit in order.
"""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import F

from tasks.db import bulk, locks, prepared
from tasks.models import Item, ItemScore, Project, Result, ResultBatch, ScoreState, Upload, Webhook
from tasks.projects import class_rewriting, events

BATCH = 1_000
Reported = Item.Reported

_TO_REPORT = (
    "CASE WHEN state = 'withdrawn' THEN 'withdrawn' "
    "WHEN collected >= wanted THEN 'finished' ELSE 'open' END"
)
# These repeat the partial indexes' conditions word for word, or SQLite would not use them. Each
# asks for an order that only its index has, or Postgres might read the whole project.
_ITEMS = f"""
    SELECT id, name FROM tasks_item /*sqlite INDEXED BY unreported_items */
    WHERE project_id = %s AND NOT (state = 'pending') AND NOT (reported = {_TO_REPORT})
        AND NOT EXISTS (SELECT 1 FROM tasks_upload u
            WHERE u.id = upload_id AND status = '{Upload.Status.STORING}')
    ORDER BY reported, id
"""
_SCORES = """
    SELECT item_id,
        (SELECT name FROM tasks_item WHERE id = item_id AND state <> 'withdrawn')
    FROM tasks_itemscore /*sqlite INDEXED BY unreported_scores */
    WHERE project_id = %s
        AND (NOT (reported_confidence = confidence) OR NOT (reported_label = label))
    ORDER BY reported_confidence, item_id
"""
_OUTDATED = """
    SELECT NULL, name FROM tasks_result /*sqlite INDEXED BY outdated_results */
    WHERE project_id = %s AND outdated ORDER BY id
"""
_REPLACE = (
    "ON CONFLICT (project_id, name) DO UPDATE SET "
    + "".join(
        f"{name} = excluded.{name}, "
        for name in ("position", "label", "confidence", "finished", "withdrawn", "outdated")
    )
    + "announce_at = CASE WHEN excluded.finished "
    "THEN COALESCE(excluded.announce_at, tasks_result.announce_at) END"
)


class _Found(NamedTuple):
    item_ids: set[int]
    names: set[str]
    more: bool


def publish(project_id: int, *, announce: bool = True) -> bool:
    """Bring a batch of results up to date. Returns whether more are waiting."""
    if not is_behind(project_id):
        return False
    with bulk.short_write():
        project = locks.one(Project, project_id)
        found = _changed(project_id)
        present = project.items.committed().current()
        namesakes = present.filter(name__in=found.names).values_list("pk", flat=True)
        item_ids = locks.ids(Item.objects.filter(pk__in=found.item_ids.union(namesakes)))
        class_rewriting.catch_up(project, item_ids)
        # A score that is first written after this is left for the next batch.
        score_ids = locks.ids(ItemScore.objects.filter(pk__in=item_ids))
        if found.names:
            _store(project, _results(project, found.names, item_ids, score_ids, announce))
        _mark(item_ids, score_ids)
    return found.more


def is_behind(project_id: int) -> bool:
    """It only reads, so that asking about a quiet project waits for no lock."""
    return any(prepared.run(f"{sql} LIMIT 1", [project_id]) for sql in (_ITEMS, _SCORES, _OUTDATED))


def last_batch(project: Project) -> ResultBatch | None:
    return project.result_batches.order_by("last_position").last()


def _changed(project_id: int) -> _Found:
    rows: list[tuple[int | None, str | None]] = []
    for sql in (_ITEMS, _SCORES, _OUTDATED):
        if len(rows) < BATCH:
            rows += prepared.run(f"{sql} LIMIT {BATCH}", [project_id])
    ids, names = {pk for pk, _ in rows if pk}, {name for _, name in rows if name is not None}
    return _Found(ids, names, more=len(rows) >= BATCH)


def _results(
    project: Project, names: set[str], item_ids: list[int], score_ids: list[int], announce: bool
) -> list[Result]:
    """One for each name. A name that no item bears any longer is reported as withdrawn."""
    results = {
        name: Result(project_id=project.pk, name=name, finished=False, withdrawn=True)
        for name in names
    }
    scores = ItemScore.objects.filter(pk__in=score_ids).values_list("pk", "label", "confidence")
    estimates = {pk: estimate for pk, *estimate in scores}
    items = Item.objects.filter(pk__in=item_ids).current()
    finished, order = set(items.finished().values_list("pk", flat=True)), dict.fromkeys(names, 0)
    for pk, name in items.values_list("pk", "name"):
        if result := results.get(name):
            result.withdrawn, result.finished, order[name] = False, pk in finished, pk
            result.label, result.confidence = estimates.get(pk, (None, None))
    if announce:
        _note_newly_finished(project, results, finished)
    return sorted(results.values(), key=lambda each: (order[each.name], each.name))


def _note_newly_finished(project: Project, results: dict[str, Result], ids: set[int]) -> None:
    if not ids or not project.webhooks.exists():
        return
    newly = Item.objects.filter(pk__in=ids).exclude(reported=Reported.FINISHED)
    newly = newly.exclude(reported=Reported.NEVER, gold__isnull=False, collected=0)
    if not (rows := list(newly.values_list("name", "stale"))):
        return
    # The project may have opened and finished again since it was last looked at.
    project.webhooks.filter(project_state=Webhook.FINISHED).update(project_state="")
    if events.listeners(project.pk, Webhook.Event.ITEMS_FINISHED):
        changes = ScoreState.objects.values_list("changes", flat=True).get(project=project)
        for name, stale in rows:
            if name in results:
                # A stale item has yet to be counted among the changes.
                results[name].announce_at = changes + stale


def _store(project: Project, results: list[Result]) -> None:
    last = last_batch(project)
    for position, result in enumerate(results, last.last_position + 1 if last else 1):
        result.position = position
    project.result_batches.create(last_position=results[-1].position)
    prepared.insert(sorted(results, key=lambda each: each.name), ending=_REPLACE)


def _mark(item_ids: Collection[int], score_ids: Collection[int]) -> None:
    told = f"CASE WHEN state = 'pending' THEN 'open' ELSE {_TO_REPORT} END"
    prepared.run(
        f"UPDATE tasks_item SET reported = {told} "
        f"WHERE id IN ({prepared.marks(item_ids)}) AND reported <> {told}",
        list(item_ids),
    )
    scores = ItemScore.objects.filter(pk__in=score_ids)
    scores.update(reported_label=F("label"), reported_confidence=F("confidence"))
