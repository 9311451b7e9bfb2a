"""Which items go into a worker's next HIT."""

import random
from dataclasses import dataclass

from tasks.models import Assignment, Item, Worker
from tasks.services import quota


@dataclass(frozen=True)
class Hit:
    held: list[Item]  # each takes a place in its quota
    checks: list[Item]  # known items, which take none
    purpose: str = Assignment.Purpose.WORK

    def shuffled(self) -> list[Item]:
        """The items in an order that says nothing of which are known."""
        items = self.held + self.checks
        return random.SystemRandom().sample(items, len(items))


def compose(worker: Worker, *, wait: bool) -> Hit | None:
    """Hold items for the locked worker; None if nothing is free for them."""
    held = quota.hold(worker, worker.project.items_per_hit, wait=wait)
    return Hit(held=held, checks=[]) if held else None
