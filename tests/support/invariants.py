"""What must hold of a project's records, whatever has happened to it."""

from collections import Counter

from tasks.models import Assignment


def check_invariants(project):
    open_ones = list(project.assignments.filter(status=Assignment.Status.OPEN))
    holds = Counter(slot["item"] for each in open_ones for slot in each.slots if slot["held"])
    counted = Counter(project.answers.filter(counted=True).values_list("item_id", flat=True))
    for item in project.items.all():
        assert item.collected == counted[item.pk], item
        assert item.taken == counted[item.pk] + holds[item.pk], item
        assert item.taken <= item.wanted, item

    answers = Counter(project.answers.values_list("worker_id", flat=True))
    for worker in project.workers.all():
        assert worker.n_answers == answers[worker.pk], worker
