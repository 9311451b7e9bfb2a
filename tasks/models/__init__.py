from tasks.models.materials import MediaFile, Verification, WrittenText
from tasks.models.operation import AuditEntry, JobStatus, Lease
from tasks.models.pay import LedgerEntry
from tasks.models.people import Token, User, Worker
from tasks.models.projects import Item, Project
from tasks.models.scores import ItemScore, Run, ScoreState, WorkerScore
from tasks.models.work import Answer, Assignment, Declined, ProblemReport

__all__ = [
    "Answer",
    "Assignment",
    "AuditEntry",
    "Declined",
    "Item",
    "ItemScore",
    "JobStatus",
    "Lease",
    "LedgerEntry",
    "MediaFile",
    "ProblemReport",
    "Project",
    "Run",
    "ScoreState",
    "Token",
    "User",
    "Verification",
    "Worker",
    "WorkerScore",
    "WrittenText",
]
