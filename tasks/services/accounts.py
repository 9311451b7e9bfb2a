"""Accounts, and the secrets that stand for them."""

import hashlib
import secrets

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils import timezone

from annoplatform.errors import InputError
from tasks.models import Project, Token, User
from tasks.services import audit_log, prepared


def validate(instance: Model) -> None:
    """Run a model's own checks, and name the first field that fails."""
    try:
        instance.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InputError(messages[0], field=None if field == "__all__" else field) from error


def add_user(
    name: str, role: str, password: str | None = None, *, actor: User | None = None
) -> User:
    """With no password, the account works only by token until one is set."""
    if User.objects.filter(username__iexact=name).exists():
        raise InputError(f"There is already an account named {name!r}.", field="username")
    user = User(username=name, role=role, password=make_password(password))
    validate(user)
    user.save()
    audit_log.record(actor, "added account", f"{name}, {role}", subject=user)
    return user


def change_account(user: User, *, role: str, active: bool, actor: User) -> None:
    if user == actor and (role != user.role or not active):
        raise InputError("You cannot take away your own access. Ask another admin.", field="role")
    user.role, user.is_active = role, active
    user.save(update_fields=["role", "is_active"])
    detail = f"{user}: {role}, {'active' if active else 'disabled'}"
    audit_log.record(actor, "changed account", detail, subject=user)


def find_user(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise InputError(f"There is no account named {name!r}.", field="username")


def guest_fields(display_name: str = "") -> dict[str, str]:
    """The fields of a worker's account that is entered only through a link."""
    return {
        "username": f"guest-{secrets.token_hex(10)}",
        "password": make_password(None),
        "display_name": display_name,
    }


def issue_token(
    user: User,
    purpose: str = Token.Purpose.API,
    *,
    name: str = "",
    project: Project | None = None,
) -> str:
    """Return a new secret. It cannot be shown again."""
    secret = secrets.token_hex(24)
    Token.objects.create(
        user=user, digest=_digest(secret), purpose=purpose, name=name, project=project
    )
    return secret


def find_token(secret: str, *purposes: str) -> Token | None:
    rows = prepared.run(
        f"SELECT {prepared.columns(Token)}, {prepared.columns(User)} FROM tasks_token "
        "JOIN tasks_user ON tasks_user.id = user_id WHERE digest = %s",
        [_digest(secret)],
    )
    if not rows:
        return None
    token = prepared.read(Token, rows[0])
    token.user = prepared.read(User, rows[0], after=Token)
    # A requester can invite a name again, which must not open an account that has since risen.
    if token.purpose == Token.Purpose.INVITATION and token.user.is_requester:
        return None
    usable = token.revoked_at is None and token.purpose in purposes and token.user.is_active
    return token if usable else None


def revoke_token(token: Token) -> None:
    if token.purpose == Token.Purpose.INVITATION:
        # Sessions are tied to the password's hash, so a new one ends those that the link began.
        guest = User.objects.filter(pk=token.user_id, password__startswith="!")
        guest.update(password=make_password(None))
    Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def _digest(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
