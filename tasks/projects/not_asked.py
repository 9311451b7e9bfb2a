"""The classes that nobody was asked about on an item, because they were added after its answers."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Max, OuterRef, Q, Subquery

from tasks.models import Answer, Item, Project
from tasks.projects import class_history


class NotAsked:
    """False for a project to which nothing was added."""

    def __init__(self, project: Project) -> None:
        self.project, self.task = project, class_history.listed_task(project)
        self.first = class_history.first_asked(project)

    def __bool__(self) -> bool:
        return bool(self.first)

    def of_answer(self, version: int) -> list[str]:
        """By its `class_version`."""
        return [name for name, first in self.first.items() if first > version]

    def newest_answer(self) -> Subquery:
        """For a query of items: the highest `class_version` among the answers that count."""
        answers = Answer.objects.filter(item=OuterRef("pk")).that_count(self.project)
        return Subquery(answers.values("item").annotate(n=Max("class_version")).values("n"))

    def of_item(self, labels: Sequence[Any] | None, newest: int | None, settled: bool) -> list[str]:
        """By its final labels, its `newest_answer`, and whether it has gold or a ruling."""
        if self.task and self.task.lists_units and labels:
            return self.task.not_asked(labels)
        return [] if settled or newest is None else self.of_answer(newest)

    def on(self, item: Item) -> list[str]:
        if not self:
            return []
        newest = Item.objects.values_list(self.newest_answer(), flat=True).get(pk=item.pk)
        settled = item.gold is not None or hasattr(item, "ruling")
        return self.of_item(item.final_labels, newest, settled)

    def incomplete_answers(self) -> Q | None:
        """The condition that an answer predates a class, or lost its own. None if none can."""
        lacking = [Q(class_version__lt=max(self.first.values()))] if self else []
        if self.task and not self.task.lists_units:
            steps = self.project.class_changes.all()
            if removals := [step.version for step in steps if step.map.removed]:
                nothing = [None] * len(self.task.units({}))
                lacking.append(Q(class_version__lt=max(removals), labels=nothing))
        return Q(*lacking, _connector=Q.OR) if lacking else None
