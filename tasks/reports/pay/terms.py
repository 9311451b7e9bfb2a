"""A project's terms of pay, in words for a worker."""

from annoplatform.formats.report import counted
from tasks.models import Project
from tasks.models.money import written


def pay_terms(project: Project) -> str:
    if not (project.reward or project.bonus):
        return ""
    days, hours = divmod(project.approve_within_hours, 24)
    wait = counted(project.approve_within_hours, "hour") if hours else counted(days, "day")
    terms = (
        f"It is approved or rejected within {wait}." if days or hours else "It is approved at once."
    )
    if project.bonus:
        terms += f" Careful work earns a bonus of up to {written(project.bonus, project.currency)} a HIT."
    return terms
