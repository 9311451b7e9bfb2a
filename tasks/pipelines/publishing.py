"""Finding what has changed in a project's items, and giving each change its position.

An item and its score each keep what was last reported of them, and a partial index holds the rows
that now differ from that. So no writer has to announce a change, and a transaction that commits
late is simply found later. Positions are given under the project's lock, so they commit in order.
"""

from typing import NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet

from tasks.db import bulk, locks, prepared
from tasks.models import Item, ItemScore, Project, Result, ScoreState, Upload, Webhook
from tasks.models.items import TO_REPORT, ItemQuerySet
from tasks.projects import class_rewriting, events

BATCH = 1_000

# Each gives an item to look at, or a name whose item must be found, or both.
# They repeat the partial indexes' conditions word for word, or SQLite would not use them, and ask
# for an order that only that index has, or Postgres might read the whole project.
_CHANGED = (
    f"""
    SELECT id, CASE WHEN state = 'withdrawn' THEN name END
    FROM tasks_item /*sqlite INDEXED BY unreported_items */
    WHERE project_id = %s AND NOT (state = 'pending') AND NOT (reported = CASE
            WHEN state = 'withdrawn' THEN 'withdrawn'
            WHEN collected >= wanted THEN 'finished' ELSE 'open' END)
        AND NOT EXISTS (SELECT 1 FROM tasks_upload u
            WHERE u.id = upload_id AND status = '{Upload.Status.STORING}')
    ORDER BY reported, id
    """,
    """
    SELECT item_id, NULL FROM tasks_itemscore /*sqlite INDEXED BY unreported_scores */
    WHERE project_id = %s
        AND (NOT (reported_confidence = confidence) OR NOT (reported_label = label))
    ORDER BY reported_confidence, item_id
    """,
    """
    SELECT NULL, name FROM tasks_result /*sqlite INDEXED BY outdated_results */
    WHERE project_id = %s AND outdated ORDER BY id
    """,
    """
    SELECT NULL, name FROM tasks_scorestate s CROSS JOIN tasks_result r
        /*sqlite INDEXED BY unscored_results */
    WHERE s.project_id = %s AND r.project_id = s.project_id AND scored_at IS NOT NULL
        AND scored_at <= CASE WHEN error = '' THEN fitted_changes ELSE changes END
    ORDER BY scored_at
    """,
)
_REPLACE = """
    (project_id, name) DO UPDATE SET
        position = excluded.position, label = excluded.label, confidence = excluded.confidence,
        finished = excluded.finished, withdrawn = excluded.withdrawn, outdated = FALSE,
        scored_at = excluded.scored_at,
        announce_at = CASE WHEN excluded.finished
            THEN COALESCE(excluded.announce_at, tasks_result.announce_at) END
"""


class _Values(NamedTuple):
    """A result's columns."""

    label: str | None = None
    confidence: float | None = None
    finished: bool = False
    withdrawn: bool = False
    announce_at: int | None = None
    scored_at: int | None = None


class Fits(NamedTuple):
    """How many changes to the evidence have been counted, and how many need no more waiting for."""

    counted: int
    fitted: int

    @classmethod
    def of(cls, project_id: int) -> "Fits":
        states = ScoreState.objects.values_list("changes", "fitted_changes", "error")
        counted, fitted, error = states.get(project=project_id)
        return cls(counted, counted if error else fitted)  # while fits fail, no better label comes

    def seeing(self, *, stale: bool) -> int:
        """The `fitted` of a fit that has seen all there is now. A stale item is yet to count."""
        return self.counted + stale


def publish(project_id: int, *, announce: bool = True) -> bool:
    """Bring a batch of results up to date. Returns whether more may be waiting."""
    if not is_behind(project_id):
        return False
    with bulk.short_write():
        project = locks.one(Project, project_id)
        changed = _changed(project_id)
        names = {name for _, name in changed if name is not None}
        namesakes = project.items.committed().current().filter(name__in=names)
        ids = bulk.among(
            {pk for pk, _ in changed if pk}.union(namesakes.values_list("pk", flat=True))
        )
        class_rewriting.catch_up(project, locks.ids(items := Item.objects.filter(pk__in=ids)))
        fits = Fits.of(project_id)  # before the scores, which then are no older than it says
        # A score that is first written after this is left for the next batch.
        scored = locks.ids(ItemScore.objects.filter(pk__in=ids))
        scores = ItemScore.objects.filter(pk__in=bulk.among(scored))
        due = _newly_finished(project, items, fits) if announce else {}
        gone = dict.fromkeys(sorted(names), _Values(withdrawn=True))
        _store(project, gone | _read(items, scores, due, _unscored(project, items, scores, fits)))
        _mark(items, scores)
    return len(changed) >= BATCH


def is_behind(project_id: int) -> bool:
    """It only reads, so that asking about a quiet project waits for no lock."""
    return any(prepared.run(f"{sql} LIMIT 1", [project_id]) for sql in _CHANGED)


def items_are_behind(project_id: int) -> bool:
    """Whether one has been added, finished, reopened or withdrawn. Those are published first."""
    return bool(prepared.run(f"{_CHANGED[0]} LIMIT 1", [project_id]))


def _changed(project_id: int) -> list[tuple[int | None, str | None]]:
    rows: list[tuple[int | None, str | None]] = []
    for sql in _CHANGED:
        if len(rows) < BATCH:
            rows += prepared.run(f"{sql} LIMIT {BATCH}", [project_id])
    return rows


def _read(
    items: ItemQuerySet,
    scores: QuerySet[ItemScore],
    announce_at: dict[int, int],
    scored_at: dict[int, int],
) -> dict[str, _Values]:
    estimates = {row[0]: row[1:] for row in scores.values_list("pk", "label", "confidence")}
    is_finished = ExpressionWrapper(Item.is_finished(), BooleanField())
    values = {}
    for pk, name, finished in items.current().order_by("pk").values_list("pk", "name", is_finished):
        label, confidence = estimates.get(pk, (None, None))
        values[name] = _Values(
            label, confidence, finished, False, announce_at.get(pk), scored_at.get(pk)
        )
    return values


def _unscored(
    project: Project, items: ItemQuerySet, scores: QuerySet[ItemScore], fits: Fits
) -> dict[int, int]:
    """For those that have finished ahead of their labels, their `scored_at`."""
    caught_up = scores.filter(revision__gte=F("item__revision")).values("pk")
    behind = items.finished().filter(ruling=None).exclude(pk__in=caught_up)
    if not (rows := list(behind.values_list("pk", "name", "reported", "stale"))):
        return {}
    told = project.results.filter(name__in=[row[1] for row in rows])
    earlier = dict(told.values_list("name", "scored_at"))
    waits = {
        pk: earlier.get(name) if reported == Item.Reported.FINISHED else fits.seeing(stale=stale)
        for pk, name, reported, stale in rows
    }
    return {pk: wait for pk, wait in waits.items() if wait and wait > fits.fitted}


def _newly_finished(project: Project, items: ItemQuerySet, fits: Fits) -> dict[int, int]:
    """For those that a webhook wants to hear of, their `announce_at`."""
    if not project.webhooks.exists():
        return {}
    came_as_gold = Q(reported=Item.Reported.NEVER, gold__isnull=False, collected=0)
    newly = items.finished().exclude(reported=Item.Reported.FINISHED).exclude(came_as_gold)
    if not (rows := list(newly.values_list("pk", "stale"))):
        return {}
    # The project may have opened and finished again since it was last looked at.
    project.webhooks.filter(project_state=Webhook.FINISHED).update(project_state="")
    if not events.listeners(project.pk, Webhook.Event.ITEMS_FINISHED):
        return {}
    return {pk: fits.seeing(stale=stale) for pk, stale in rows}


def _store(project: Project, values: dict[str, _Values]) -> None:
    if not values:
        return
    batches = project.result_batches.order_by("last_position")
    last = batches.values_list("last_position", flat=True).last() or 0
    project.result_batches.create(last_position=last + len(values))
    rows = sorted(  # by name, as in `deletions`
        (name, project.pk, position, *rest)
        for position, (name, rest) in enumerate(values.items(), last + 1)
    )
    fields = "name", "project_id", "position", *_Values._fields
    bulk.upsert(Result, dict(zip(fields, zip(*rows, strict=True), strict=True)), _REPLACE)


def _mark(items: ItemQuerySet, scores: QuerySet[ItemScore]) -> None:
    items.filter(state=Item.State.PENDING).update(reported=Item.Reported.OPEN)
    items.exclude(state=Item.State.PENDING).exclude(reported=TO_REPORT).update(reported=TO_REPORT)
    scores.update(reported_label=F("label"), reported_confidence=F("confidence"))
