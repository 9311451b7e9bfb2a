"""Which of an owner's qualifications a project's managers see: those that the project has used."""

from django.db.models import Q, QuerySet

from annoplatform.errors import InputError
from tasks.accounts.visibility import acts_as_owner
from tasks.admission import qualifications
from tasks.db import locks
from tasks.models import Grant, Project, Qualification, SharedQualification, User


def used_in(project: Project) -> QuerySet[Qualification]:
    granting = [getattr(project, f"{name}_id") for name in qualifications.GRANTS]
    return Qualification.objects.filter(
        Q(pk__in=granting)
        | Q(pk__in=project.requirements.values("qualification"))
        | Q(pk__in=Grant.objects.filter(worker__project=project).values("qualification"))
        | Q(pk__in=SharedQualification.objects.filter(project=project).values("qualification")),
        owner=project.owner_id,
    )


def usable(project: Project, user: User) -> QuerySet[Qualification]:
    return project.owner.qualifications.all() if acts_as_owner(project, user) else used_in(project)


@locks.transaction()
def named(project: Project, name: str, *, actor: User) -> Qualification:
    """The qualification of this name, made if it is new."""
    found, is_new = qualifications.find_or_make(project.owner, name)
    if acts_as_owner(project, actor):
        return found
    if not is_new and not used_in(project).contains(found):
        raise InputError(
            f"The name “{found}” is taken outside this project. Choose another, or ask "
            f"{project.owner} to use that qualification here.",
            field="name",
        )
    SharedQualification.objects.get_or_create(project=project, qualification=found)
    return found


def keep_shared(project: Project) -> None:
    """Call it before the requirements change, so that a manager can undo the change."""
    rows = [SharedQualification(project=project, qualification=each) for each in used_in(project)]
    SharedQualification.objects.bulk_create(rows, ignore_conflicts=True)
