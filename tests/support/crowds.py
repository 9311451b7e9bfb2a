"""A scored project whose simulated workers are known to be good or bad."""

import numpy as np

from tasks.models import Answer, Worker
from tests.support.making import make_project, score

ACCURACIES = {"best": 0.99, "good": 0.9, "fair": 0.85, "plain": 0.85, "liar": 0.4}


def scored_project(owner=None, *, items=100, accuracies=ACCURACIES, gold=None, **fields):
    """Everyone labels every item; the even ones are truly "yes". `gold` maps a number to a label.

    An accuracy may also be a list with a value for each item.
    """
    rows = [{"id": f"i{n}", "text": "…", "gold": (gold or {}).get(n, "")} for n in range(items)]
    project = make_project(owner, items=rows, **fields)
    rng, stored = np.random.default_rng(0), list(project.items.order_by("pk"))
    for place, (name, accuracy) in enumerate(accuracies.items()):
        worker = Worker.objects.create(
            project=project, name=name, source="uploaded", n_answers=items, n_labels=items
        )
        says_yes = (rng.random(items) < accuracy) == (np.arange(items) % 2 == 0)
        Answer.objects.bulk_create(
            Answer(
                project=project,
                item=item,
                worker=worker,
                purpose="uploaded",
                value=label,
                labels=[label],
                seconds=10 - place % 10,
            )
            for item, label in zip(stored, np.where(says_yes, "yes", "no").tolist(), strict=True)
        )
    project.items.update(stale=True)
    score()
    return project
