"""A project's settings and its life from draft to closed."""

from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annoplatform.errors import InputError
from annoplatform.kinds import KINDS
from tasks.models import Project, ScoreState, User
from tasks.models.files import without_staged
from tasks.models.projects import new_link_code
from tasks.services import (
    accounts,
    audit_log,
    changes,
    eligibility,
    instructions,
    prolific,
    quota,
    rulings,
)
from tasks.services.pay import budget
from tasks.services.quality import settings as quality_settings


@transaction.atomic
def create_project(owner: User, *, kind: str, **fields: Any) -> Project:
    if kind not in KINDS:
        raise InputError(
            f"There is no kind {kind!r}. Use one of: {', '.join(KINDS)}.", field="kind"
        )
    fields.setdefault("items_per_hit", KINDS[kind].items_per_hit)
    project = Project(owner=owner, kind=kind, **fields)
    _check(project)
    project.save()
    ScoreState.objects.create(project=project)
    budget.apply(project)
    instructions.record_version(project, actor=owner)
    audit_log.record(owner, "created project", project.name, project=project)
    return project


@transaction.atomic
def update_project(project: Project, *, actor: User, **fields: Any) -> Project:
    """Change settings. HITs already held keep the reward and deadline that they were offered."""
    before = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    project.refresh_from_db()
    for name, value in fields.items():
        setattr(project, name, value)
    _check(project)
    changed = [name for name in fields if getattr(project, name) != getattr(before, name)]
    if not changed:
        return project
    if {"training_items", "test_items"} & set(changed) and project.published_at:
        quality_settings.check_gold(project)
    if "config" in changed:
        _check_units_unchanged(before, project)
    if "currency" in changed and project.assignments.exists():
        raise InputError("The currency is fixed once work has begun.", field="currency")
    if budget_moves := {"budget", "prolific_reward", "currency"} & set(changed):
        budget.hold_claims(project)
    project.save(update_fields=changed)
    if {"question", "instructions"} & set(changed):
        instructions.record_version(project, actor=actor)
    if "config" in changed:
        rulings.rewrite_scores(project)
    if {"adaptive", "least_labels" if project.adaptive else "labels_per_item"} & set(changed):
        _set_quota(project)
    if "share_cap" in changed:
        eligibility.refresh_cap(project)
    if set(quality_settings.AFFECT_DECISIONS) & set(changed):
        changes.request_refit(project.pk)
    if {"model", "keep_repeats", "config"} & set(changed):
        changes.request_refit(project.pk)
    if budget_moves:
        budget.apply(project)
    audit_log.record(actor, "changed settings", ", ".join(changed), project=project)
    return project


def _check(project: Project) -> None:
    from tasks.services.scoring.suitability import check_model

    project.config = KINDS[project.kind].clean_config(project.config)
    accounts.validate(project)
    quality_settings.check(project)
    prolific.check_settings(project)
    check_model(project.model, project.task)
    if project.columns:
        check_columns(project, project.columns)


def check_columns(project: Project, columns: list[str]) -> None:
    """Refuse items that lack a column which the project shows or its kind reads."""
    if missing := [name for name in project.display if name not in columns]:
        message = f"The items have no column {missing[0]!r}. They have: {', '.join(columns)}."
        raise InputError(message, field="display")
    project.task.check_columns(columns)


def _check_units_unchanged(before: Project, after: Project) -> None:
    """Stored labels and gold are lists in unit order, so new settings must leave them valid."""
    old, new = before.task, after.task
    labelled = Q(gold__isnull=False) | Q(answers__isnull=False) | Q(ruling__isnull=False)
    for item in after.items.iterator():
        try:
            units = new.units(item.data)
        except InputError as error:
            raise InputError(f"Item {item.name!r}: {error}", field=error.field) from error
        lost_class = not set(old.classes or ()) <= set(new.classes or ())
        differs = lost_class or units != old.units(item.data)
        if differs and after.items.filter(labelled, pk=item.pk).exists():
            raise InputError(
                f"Item {item.name!r} already has answers or gold that these settings would change "
                "the meaning of. Make a new project for the new task.",
                field="config",
            )


def _set_quota(project: Project) -> None:
    quota.in_play(project).update(
        wanted=project.starting_labels, urgency=0, urgent_since=None, unresolved=False
    )
    project.workers.update(cursor=0)


def publish(project: Project, *, actor: User) -> None:
    """Open the project to workers: for the first time, or after a pause or a close."""
    if not without_staged(project.items.all()).exists():
        raise InputError("The project has no items yet. Upload some before you publish it.")
    check_columns(project, project.columns)
    quality_settings.check_gold(project)
    eligibility.refresh_cap(project)
    project.published_at = project.published_at or timezone.now()
    _set_status(project, Project.Status.OPEN, actor, "published project")


def pause(project: Project, *, actor: User) -> None:
    """Hand out no more HITs. Those already held can be finished, and are paid."""
    if project.status not in (Project.Status.OPEN, Project.Status.PAUSED):
        raise InputError(f"Only an open project can be paused; this one is {project.status}.")
    _set_status(project, Project.Status.PAUSED, actor, "paused project")


def close(project: Project, *, actor: User) -> None:
    """Like a pause, but workers are told that the project has finished."""
    _set_status(project, Project.Status.CLOSED, actor, "closed project")


def replace_link(project: Project, *, actor: User) -> None:
    """Revoke the open link. Workers who have already joined stay."""
    project.link_code = new_link_code()
    project.save(update_fields=["link_code"])
    audit_log.record(actor, "replaced open link", project=project)


@transaction.atomic
def _set_status(project: Project, status: str, actor: User, action: str) -> None:
    if project.status != status:
        project.status = status
        project.save(update_fields=["status", "published_at"])
        audit_log.record(actor, action, project=project)
