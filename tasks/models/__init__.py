from tasks.models.materials import MediaFile, Verification, WrittenText
from tasks.models.operation import AuditEntry, JobStatus, Lease
from tasks.models.pay import LedgerEntry
from tasks.models.people import Token, User, Worker
from tasks.models.projects import Item, Project
from tasks.models.quality import Decision, Grant, ListedName, Qualification, Requirement, Standing
from tasks.models.scores import ItemScore, Run, ScoreState, WorkerScore
from tasks.models.work import Answer, Assignment, Declined, ProblemReport

__all__ = [
    "Answer",
    "Assignment",
    "AuditEntry",
    "Decision",
    "Declined",
    "Grant",
    "Item",
    "ItemScore",
    "JobStatus",
    "Lease",
    "LedgerEntry",
    "ListedName",
    "MediaFile",
    "ProblemReport",
    "Project",
    "Qualification",
    "Requirement",
    "Run",
    "ScoreState",
    "Standing",
    "Token",
    "User",
    "Verification",
    "Worker",
    "WorkerScore",
    "WrittenText",
]
