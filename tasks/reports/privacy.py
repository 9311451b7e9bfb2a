"""Personal data in what workers would be shown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from annoplatform.kinds.media import medium_of
from annoplatform.kinds.privacy import Finding, find_personal_data
from tasks.models import Item, Project
from tasks.reports.media import columns_seen

MAX_EXAMPLES = 100
_CONTEXT = 40  # characters on either side


@dataclass(frozen=True)
class Example:
    item: str
    column: str
    category: str
    before: str
    text: str
    after: str


@dataclass
class Findings:
    items: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)


def items_with_findings(project: Project) -> Iterator[tuple[Item, dict[str, list[Finding]]]]:
    """Each item that has findings, with them by column. Names of media are left alone."""
    task = project.task
    for item in project.items.order_by("pk").iterator():
        found = {
            column: findings
            for column, cell in item.data.items()
            if (findings := find_personal_data(cell)) and not medium_of(cell)
        }
        if found:
            seen = set(columns_seen(project, item)) - set(task.media_columns(item.data))
            if shown := {column: found[column] for column in found if column in seen}:
                yield item, shown


def has_findings(project: Project) -> bool:
    return any(items_with_findings(project))


def findings(project: Project) -> Findings:
    summary = Findings()
    for item, by_column in items_with_findings(project):
        summary.items += 1
        for column, found in by_column.items():
            summary.counts.update(finding.category for finding in found)
            cell = item.data[column]
            for category, start, end, text in found[: MAX_EXAMPLES - len(summary.examples)]:
                before, after = cell[max(0, start - _CONTEXT) : start], cell[end : end + _CONTEXT]
                summary.examples.append(Example(item.name, column, category, before, text, after))
    return summary
