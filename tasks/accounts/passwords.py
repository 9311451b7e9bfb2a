"""Setting a password, and the links that let someone do so."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import IntegrityError
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annoplatform.errors import InputError
from tasks.accounts import tokens, users
from tasks.db import audit_log, locks
from tasks.models import User

NAME_TAKEN = "Someone else signs in with that name. Choose another."


class _LatestLink(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        # With a count of 0 this is Django's own value, with which release 0.1.0 signed its links.
        count = f"#{user.password_links}" if user.password_links else ""
        return super()._make_hash_value(user, timestamp) + count


link_signer = _LatestLink()


@locks.transaction()
def reset_path(user: User, *, actor: User | None = None, revoke_tokens: bool = False) -> str:
    """The path of a page that sets the password: once, within three days, until the next link."""
    if revoke_tokens:
        tokens.revoke_all(user, actor=actor)
    users.cancel_password_links(user)
    audit_log.record(actor, "made password link", str(user), subject=user)
    encoded = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set-password", args=[encoded, link_signer.make_token(user)])


def remove_password(user: User, *, actor: User) -> None:
    """Only links open the account afterwards. Call it in a transaction."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    users.end_sessions(user)
    audit_log.record(actor, "removed password", str(user), subject=user)


def set_password(
    user: User, password: str, *, name: str = "", sign_out: bool, revoke_tokens: bool = False
) -> None:
    """`name` is a new one to sign in with. Without `sign_out`, every session goes on untouched."""
    salt = user.session_salt or user.password
    user.set_password(password)  # slow, so it comes before the transaction
    user.username = name or user.username
    try:
        with locks.transaction():
            User.objects.filter(pk=user.pk, session_salt="").update(session_salt=salt)
            user.save(update_fields=["password", "username"])
            if revoke_tokens:
                tokens.revoke_all(user, actor=user)
            if sign_out:
                users.end_sessions(user)
            audit_log.record(user, "set password", subject=user)
    except IntegrityError as error:
        raise InputError(NAME_TAKEN, field="sign_in_name") from error
    user.refresh_from_db(fields=["session_salt"])
