"""Which items someone has seen. What such an item says can never change."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q

from tasks.models import Answer, Assignment, Declined, Item, Project


def seen(project: Project, item_ids: Collection[int]) -> set[int]:
    """Of these items, those that were in a HIT or labelled in any way. Lock them to rely on it."""
    traces = Q(taken__gt=0) | Q(training=True)
    traces |= Q(ruling__isnull=False) | Q(sampled__isnull=False) | Q(written__isnull=False)
    for model in (Answer, Declined):
        traces |= Q(Exists(model.objects.filter(item=OuterRef("pk"))))
    if project.published_at and project.workers.filter(user__isnull=False).exists():
        traces |= Q(gold__isnull=False)  # a claim takes gold without a lock, and may be doing so
    found = set(Item.objects.filter(traces, pk__in=item_ids).values_list("pk", flat=True))
    if rest := set(item_ids) - found:
        # A submitted HIT of real work has left an answer or a skip for each item.
        done = Q(status=Assignment.Status.SUBMITTED, purpose=Assignment.Purpose.WORK)
        hits = project.assignments.exclude(done).values_list("slots", flat=True)
        found |= rest.intersection(slot["item"] for slots in hits.iterator() for slot in slots)
    return found
