"""Answers that a worker gave in the classes as they were. They are stored in today's."""

from contextlib import suppress
from typing import Any, NamedTuple

from annoplatform.errors import InputError
from annoplatform.kinds.base import Row, UnitLabels
from annoplatform.kinds.listed import ListedKind
from tasks.models import Project
from tasks.projects import class_history


class Read(NamedTuple):
    value: Any
    labels: UnitLabels
    class_version: int  # of the classes that the worker saw


def read(project: Project, value: Any, row: Row, version: int | None = None) -> Read:
    """Check an answer against the classes of `version`, by default today's."""
    task, now = project.task, project.class_version
    version = now if version is None else min(version, now)
    if not isinstance(task, ListedKind):
        value = task.clean_answer(value, row)
    elif version == now or task.framed:  # a requester's own page knows nothing of versions
        value = task.sent_answer(value, row)
    else:
        mover = class_history.Mover(project, version)
        then = type(task)(task.config | {task.list_setting: mover.change.before})
        value = then.sent_answer(value, row)
        return Read(mover.value(value), mover.labels(then.labels(value, row)) or [], version)
    return Read(value, task.labels(value, row), version)


def likely_version(project: Project, value: Any, row: Row, claimed: int) -> int:
    """For an answer that names none: that of its claim if it fits, or else the newest that does."""
    for version in dict.fromkeys([claimed, *range(project.class_version, -1, -1)]):
        with suppress(InputError):
            # A class that was removed before the claim is a mistake, and worth no pay.
            if any(read(project, value, row, version).labels) or version >= claimed:
                return version
    return project.class_version


def renames(project: Project) -> dict[int, list[tuple[str, str | None]]]:
    """For the page, which may hold drafts of any version: the names that have changed since."""
    found, whole = {}, None
    if project.class_version:
        steps = project.class_changes.filter(version__lte=project.class_version)
        for step in steps.order_by("-version"):
            whole = step.map.then(whole) if whole else step.map
            moves = ((name, whole.moves.get(name)) for name in whole.before)
            found[step.version - 1] = [(old, new) for old, new in moves if old != new]
    return found
