"""Versions of the question and instructions. Each HIT records the one that it was claimed under."""

from tasks.db import audit_log, locks, validation
from tasks.models import InstructionVersion, Project, User

LONGEST = validation.longest(Project, "instructions")


def record_version(project: Project, *, actor: User) -> None:
    """Keep the locked project's present wording. A version that no worker was given is reused."""
    latest = project.instruction_versions.filter(number=project.instructions_version).first()
    if latest and _wording(latest) == _wording(project):
        return
    if latest and project.assignments.filter(instructions_version=latest.number).exists():
        project.instructions_version += 1
        project.save(update_fields=["instructions_version"])
    project.instruction_versions.filter(number=project.instructions_version).delete()
    project.instruction_versions.create(
        number=project.instructions_version,
        question=project.question,
        instructions=project.instructions,
        actor=actor,
    )


@locks.transaction()
def rewrite(project: Project, instructions: str, *, actor: User) -> None:
    """Change the instructions of a project that is locked."""
    change = {"instructions": (project.instructions, instructions)}
    project.instructions = instructions
    validation.validate(project)
    project.save(update_fields=["instructions"])
    record_version(project, actor=actor)
    audit_log.record(actor, "changed settings", "instructions", project=project, changes=change)


def _wording(source: Project | InstructionVersion) -> tuple[list[str], list[str]]:
    return source.question.strip().splitlines(), source.instructions.strip().splitlines()
