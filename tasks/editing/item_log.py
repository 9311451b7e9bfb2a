"""What the audit log keeps of changes to single items.

It quotes them, so it must not outlast a masking, a deletion or the taking back of their file.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from annoplatform.kinds.privacy import mask_personal_data
from tasks.db import audit_log
from tasks.models import Item, Project, User

EDITED, REPLACED, RESTORED = "edited item", "replaced item", "restored items"
CHANGED_GOLD = "changed gold"


def record(actor: User, action: str, item: Item, **changes: tuple[Any, Any]) -> None:
    """Personal data is masked at once, as a passage cut from a long text may hold half of it."""
    masked = {field: _masked(*values) for field, values in changes.items()}
    audit_log.record(actor, action, item.name, project=item.project, changes=masked)


def _masked(before: Any, after: Any) -> tuple[Any, Any]:
    if isinstance(before, Mapping):
        pairs = {key: _masked(before.get(key), after.get(key)) for key in {**before, **after}}
        return {key: pairs[key][0] for key in pairs}, {key: pairs[key][1] for key in pairs}
    if before == after:
        return before, after
    old, new = (text and mask_personal_data(text) for text in (before, after))
    return old, f"{new} (other personal data)" if old == new else new


def forget(project: Project, names: Iterable[str]) -> None:
    """Keep who changed these items and when, without the values."""
    quoting = project.audit_entries.filter(action__in=(EDITED, REPLACED, RESTORED, CHANGED_GOLD))
    quoting.filter(detail__in=list(names)).update(changes=[])
