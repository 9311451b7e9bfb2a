from tasks.models import AuditEntry, Project, User


def record(
    actor: User | None, action: str, detail: str = "", *, project: Project | None = None
) -> None:
    """Note who did what. `action` is a few words in the past tense, such as "paused project"."""
    AuditEntry.objects.create(actor=actor, action=action, detail=detail, project=project)
