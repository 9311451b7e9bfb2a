"""Which account an invitation opens. Whoever makes the link can open that account too.

An owner's invitee is one person in all of the owner's projects, so no manager may make their
link. A manager's invitee is a person in this project alone.
"""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import Q, QuerySet

from annoplatform.errors import InputError
from tasks.accounts import users
from tasks.accounts.visibility import acts_as_owner, managed_projects
from tasks.models import Project, Token, User, Verification, Worker


def account_for(project: Project, name: str, actor: User) -> User:
    """The account of this name, made if it is new. Call it with the project locked."""
    if user := invited_before(project, name, actor):
        if not user.invited_to_one_project and not _answers_for(actor, user):
            user.invited_by, user.invited_to_one_project = project.owner, True
            user.save(update_fields=["invited_by", "invited_to_one_project"])
        return user
    own, fields = {"invited_by": project.owner}, users.guest_fields(name)
    if not acts_as_owner(project, actor):
        return User.objects.create(invited_to_one_project=True, **own, **fields)
    return User.objects.get_or_create(
        display_name=name, invited_to_one_project=False, defaults=fields, **own
    )[0]


def invited_before(project: Project, name: str, actor: User) -> User | None:
    """Who has had a link by this name. It refuses if a new one would show the actor too much."""
    links = _links(project).filter(name=name).select_related("user").order_by("pk")
    link = links.filter(project=project).first() or links.first()
    if link is None:
        return None
    if _answers_for(actor, user := link.user):
        return user
    is_the_owners = user.is_invitee_of(project.owner_id)
    others = _places_elsewhere(project, user).exclude(project__in=managed_projects(actor))
    if is_the_owners or others.exists():
        raise InputError(
            f"A link for {name!r} opens their account in other projects too, so only "
            f"{user.invited_by or 'its owner'} or an admin can make one.",
            field="name",
        )
    return user


def with_doubtful_passwords(project: Project) -> QuerySet[User]:
    """Those with a password and a revoked link, whose holder may have been the one to set it."""
    revoked = _links(project).exclude(revoked_at=None)
    workers = User.objects.filter(pk__in=revoked.values("user"), role=User.Role.WORKER)
    return workers.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def loses_password(project: Project, user: User, actor: User) -> bool:
    """Whether theirs is doubtful. It refuses if it guards work that is not the actor's concern."""
    if not with_doubtful_passwords(project).filter(pk=user.pk).exists():
        return False
    owners = [project.owner_id, user.invited_by_id or project.owner_id]
    if not actor.is_admin and user.workers.exclude(project__owner__in=owners).exists():
        raise InputError(
            f"{user} also works for other requesters, so only an admin can remove their password. "
            "Leave it, or invite them by another name.",
            field="remove_password",
        )
    return True


def _answers_for(actor: User, invitee: User) -> bool:
    return actor.is_admin or (actor.is_requester and invitee.invited_by_id == actor.pk)


def _links(project: Project) -> QuerySet[Token]:
    """With those to a project's other half, since writers become the judges of the texts."""
    pair = Verification.objects.filter(Q(writing=project) | Q(judging=project))
    halves = pair.values_list("writing", "judging").first() or [project.pk]
    return Token.objects.filter(project__in=halves, purpose=Token.Purpose.INVITATION)


def _places_elsewhere(project: Project, user: User) -> QuerySet[Worker]:
    """In projects of this one's owner, or of whoever invited them."""
    places = user.workers.filter(project__owner__in=[project.owner_id, user.invited_by_id])
    return places.exclude(project=project).exclude(project__verifies__writing=project)


def invited_to(project: Project) -> QuerySet[User]:
    return User.objects.filter(pk__in=_links(project).values("user"))
