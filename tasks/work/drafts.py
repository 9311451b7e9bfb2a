"""Work in progress: one draft an item, and the order between the windows that edit it.

An entry is a dictionary of `item` (its handle), and any of `value`, `seconds`, `skipped`,
`partial`, `editing` and `version`. A version counts each window's edits of that item, so it tells
a newer draft from one made without sight of it, whatever the clocks say. Entries without a
version, as programs send them, always take effect.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from annoplatform.errors import InputError
from tasks.models import Assignment

Entry = Mapping[str, Any]
_UNNAMED = "api"  # the window of an entry without a version


def by_handle(assignment: Assignment, entries: Sequence[Entry]) -> dict[int, Entry]:
    handles = {slot["handle"] for slot in assignment.slots}
    found: dict[int, Entry] = {}
    for entry in entries:
        handle = entry["item"]
        if handle not in handles:
            hit = assignment.project.hit_word
            raise InputError(f"Item {handle} is not part of this {hit}.", field="answers")
        if handle in found:
            raise InputError(f"Item {handle} is answered twice.", field="answers")
        found[handle] = entry
    return found


def is_answer(entry: Entry) -> bool:
    """Whether it is to be kept if the HIT ends unsubmitted."""
    return entry.get("value") is not None and not entry.get("partial") and not entry.get("skipped")


def is_stale(assignment: Assignment, entry: Entry) -> bool:
    """Whether the stored draft has an edit that the entry's window had not seen."""
    if "version" not in entry:
        return False
    stored = version_of(assignment, entry["item"])
    return any(count > entry["version"].get(window, 0) for window, count in stored.items())


def store(assignment: Assignment, entry: Entry) -> None:
    """Put an entry among a locked assignment's drafts, unless it is stale. The caller saves it."""
    if is_stale(assignment, entry):
        return
    key, draft = str(entry["item"]), dict(entry)
    if "version" not in draft and (version := version_of(assignment, entry["item"])):
        draft["version"] = version | {_UNNAMED: version.get(_UNNAMED, 0) + 1}
    # An emptied draft keeps its version, or another window would bring the old one back.
    if draft.get("value") is not None or draft.get("skipped") or draft.get("version"):
        assignment.drafts[key] = draft
    else:
        assignment.drafts.pop(key, None)


def version_of(assignment: Assignment, handle: int) -> dict[str, int]:
    return assignment.drafts.get(str(handle), {}).get("version", {})
