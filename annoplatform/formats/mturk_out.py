"""The columns of Mechanical Turk's batch results, for scripts that were written against them."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

_FIXED = (
    *("HITId", "HITTypeId", "Title", "Description", "Keywords", "Reward", "CreationTime"),
    *("MaxAssignments", "RequesterAnnotation", "AssignmentDurationInSeconds"),
    *("AutoApprovalDelayInSeconds", "Expiration", "NumberOfSimilarHITs", "LifetimeInSeconds"),
    *("AssignmentId", "WorkerId", "AssignmentStatus", "AcceptTime", "SubmitTime"),
    *("AutoApprovalTime", "ApprovalTime", "RejectionTime", "RequesterFeedback"),
    *("WorkTimeInSeconds", "LifetimeApprovalRate", "Last30DaysApprovalRate"),
    "Last7DaysApprovalRate",
)


def mturk_columns(inputs: Sequence[str], answers: Sequence[str]) -> list[str]:
    named = [*(f"Input.{name}" for name in inputs), *(f"Answer.{name}" for name in answers)]
    return [*_FIXED, *named, "Approve", "Reject"]


def mturk_row(facts: Mapping[str, Any], inputs: Sequence[str], answers: Sequence[str]) -> list[Any]:
    return [*map(facts.get, _FIXED), *inputs, *answers, None, None]


def mturk_time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%a %b %d %H:%M:%S UTC %Y")
