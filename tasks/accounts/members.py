"""Adding people to a project's team, changing their role, and taking them off it."""

from django.db.models import QuerySet

from annoplatform.errors import InputError
from tasks.accounts.visibility import rank_in
from tasks.db import audit_log, locks
from tasks.models import Member, Project, User, Worker


def find_account(username: str) -> User:
    """By the name with which they sign in, in either case."""
    exact = User.objects.filter(username=username)
    if user := exact.first() or User.objects.filter(username__iexact=username).first():
        return user
    raise InputError(
        f"There is no account named {username!r}. An admin can make one.", field="username"
    )


@locks.transaction()
def add_member(project: Project, user: User, role: str, *, actor: User) -> Member:
    """Put the user on the team, or change the role that they have. Twice is the same as once."""
    project = locks.one(Project, project.pk)
    if member := project.members.filter(user=user).first():
        return change_role(member, role, actor=actor)
    _check(project, user)
    member = project.members.create(user=user, role=role)
    locks.rows(_own_place(project, user).filter(invitation_revoked=True)).update(
        invitation_revoked=False
    )
    _record(member, "added member", None, role, actor)
    return member


def _check(project: Project, user: User) -> None:
    name = user.username
    if user.pk == project.owner_id:
        problem = f"{name} owns this project, and needs no other role in it."
    elif not user.is_active:
        problem = f"The account {name} is disabled. An admin can enable it."
    elif not user.may_be_member or (user.made_by_link and not user.has_usable_password()):
        problem = (
            f"The account {name} is opened by a link, which others may hold. "
            "Ask an admin to make them an account of their own."
        )
    else:
        return
    raise InputError(problem, field="username")


@locks.transaction()
def change_role(member: Member, role: str, *, actor: User) -> Member:
    locks.one(Project, member.project_id)
    member.refresh_from_db()
    if (before := member.role) != role:
        member.role = role
        member.save(update_fields=["role"])
        _record(member, "changed member's role", before, role, actor)
    return member


@locks.transaction()
def remove_member(member: Member, *, actor: User) -> None:
    """Their rulings and answers stay, and a HIT that they hold can be finished."""
    project = locks.one(Project, member.project_id)
    if current := project.members.filter(pk=member.pk).first():
        current.delete()
        if works_as_member(project, member.user) and not rank_in(project, member.user):
            locks.rows(_own_place(project, member.user)).update(invitation_revoked=True)
        _record(current, "removed member", current.role, None, actor)


def own_membership(project: Project, user: User) -> Member:
    if member := project.members.filter(user=user).first():
        return member
    raise InputError("Only a member can leave. An owner passes the project on.")


def works_as_member(project: Project, user: User) -> bool:
    """Where only the invited may work, being on the team is a member's invitation."""
    return project.access == Project.Access.INVITED and _own_place(project, user).exists()


def _own_place(project: Project, user: User) -> QuerySet[Worker]:
    return project.workers.filter(user=user, source=Worker.Source.ACCOUNT)


def _record(
    member: Member, action: str, before: str | None, after: str | None, actor: User
) -> None:
    user, role = member.user, {"role": (before, after)}
    audit_log.record(
        actor, action, user.username, project=member.project, subject=user, changes=role
    )
