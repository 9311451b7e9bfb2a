"""The secrets that stand for an account: API tokens and invitations."""

import hashlib
import secrets

from django.db.models import QuerySet
from django.utils import timezone

from tasks.accounts import users
from tasks.db import audit_log, locks, prepared
from tasks.models import Project, Token, User


def issue_token(
    user: User,
    purpose: str = Token.Purpose.API,
    *,
    name: str = "",
    project: Project | None = None,
    made_by: User | None = None,
) -> str:
    """Return a new secret. It cannot be shown again."""
    secret = secrets.token_hex(24)
    Token.objects.create(
        user=user,
        digest=_digest(secret),
        purpose=purpose,
        name=name,
        project=project,
        made_by=made_by,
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


def live_tokens(user: User) -> QuerySet[Token]:
    return user.tokens.filter(revoked_at=None)


@locks.transaction()
def revoke_token(token: Token) -> bool:
    """An invitation takes with it the sessions that it may have begun. False if it was revoked."""
    if not live_tokens(token.user).filter(pk=token.pk).update(revoked_at=timezone.now()):
        return False
    if token.purpose == Token.Purpose.INVITATION:
        users.end_sessions(token.user)
    return True


@locks.transaction()
def revoke_all(user: User, *, actor: User | None) -> int:
    """Revoke every token and invitation link that opens the account, and say how many."""
    count = sum(revoke_token(token) for token in live_tokens(user).order_by("pk"))
    if count:
        audit_log.record(actor, "revoked tokens", f"{user}: {count}", subject=user)
    return count


def _digest(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
