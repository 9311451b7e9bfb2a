"""Entering from a Prolific study, and going back to it."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import jwt
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from annoplatform.errors import InputError
from tasks.accounts import users
from tasks.db import locks
from tasks.errors import Conflict, NotAllowed
from tasks.models import Project, ProlificSubmission, User, Worker
from tasks.models.pay_fields import PROLIFIC_ID
from tasks.pay import budget, prolific
from tasks.projects import events

_CLOCK_SKEW = 60  # seconds
_AGAIN = "Open the study again from Prolific."


@dataclass(frozen=True)
class Arrival:
    participant: str
    study: str
    session: str
    signed: bool


def check_settings(project: Project) -> None:
    """Each way out needs a code of its own, or one who failed would get the success code."""
    if (project.prolific_screen_out_pay or 0) > project.prolific_reward:
        message = "The pay for being screened out cannot exceed the study's reward."
        raise InputError(message, field="prolific_screen_out_pay")
    if not project.prolific_study:
        return
    seen = set()
    for outcome in ("finished", "screened_out", "no_work"):
        code, field = prolific.completion_code(project, outcome), f"prolific_{outcome}_code"
        if not code or code in seen:
            raise InputError("Give three different completion codes from the study.", field=field)
        seen.add(code)


def read_link(project: Project, query: Mapping[str, Any], address: str) -> Arrival:
    """Check a study link, opened at `address`, without changing anything."""
    if not project.prolific_study or project.status == Project.Status.DRAFT:
        raise NotAllowed("This project is not taking participants from Prolific yet.")
    ids = {name: query.get(name, "") for name in prolific.PARAMETERS}
    for name, value in ids.items():
        if not re.match(PROLIFIC_ID.regex, value):
            raise InputError(
                f"Prolific has not filled in this link's {name}. Open the study from its page on "
                "Prolific, not from a copy of the link."
            )
    if ids["STUDY_ID"] != project.prolific_study:
        raise InputError("This link names another study. Please tell the researcher on Prolific.")
    if token := query.get("prolific_token"):
        _verify(token, ids, address, project.prolific_workspace)
    elif project.prolific_signed_only:
        raise NotAllowed(f"This study takes only links that Prolific has signed. {_AGAIN}")
    participant, study, session = ids.values()
    return Arrival(participant, study, session, signed=bool(token))


@cache
def _key_set(url: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(url, lifespan=3600, timeout=5)


def _verify(token: str, ids: dict[str, str], address: str, workspace: str) -> None:
    if not settings.PROLIFIC_KEYS_URL:
        raise NotAllowed("This server is not set up to check Prolific's signed links.")
    ours = urlsplit(address)
    # Prolific's documents do not say whether the audience is a domain or the whole address.
    origin = f"{ours.scheme}://{ours.netloc}"
    audiences = {ours.netloc, origin, origin + ours.path.rstrip("/")}
    try:
        key = _key_set(settings.PROLIFIC_KEYS_URL).get_signing_key_from_jwt(token)
        claims = jwt.decode(
            token,
            key.key,
            algorithms=["RS256"],
            leeway=_CLOCK_SKEW,
            options={"require": ["exp", "aud"], "verify_aud": False},
        )
    except jwt.ExpiredSignatureError as error:
        raise NotAllowed(f"This link has expired. {_AGAIN}") from error
    except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, ValueError, OSError) as error:
        raise Conflict(f"Prolific's keys could not be fetched just now. {_AGAIN}") from error
    except jwt.PyJWTError as error:
        raise NotAllowed(f"This link's signature is not Prolific's. {_AGAIN}") from error
    named = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    for_us = any(str(each).partition("?")[0].rstrip("/") in audiences for each in named)
    signed = claims.get("prolific")
    if not (for_us and isinstance(signed, dict) and ids == {n: signed.get(n) for n in ids}):
        raise NotAllowed(f"This link is not the one that Prolific signed. {_AGAIN}")
    # One key signs for every researcher, and any of them can put our ids in a link of theirs.
    if workspace and signed.get("workspace_id", claims.get("workspace_id")) != workspace:
        raise NotAllowed(
            "This link was signed for another workspace. Please tell the researcher on Prolific."
        )


@locks.transaction()
def enter(project: Project, arrival: Arrival) -> User:
    """The account to sign in. It holds no slot.

    Anyone could know an id, so an unsigned link opens an account that has this submission and
    nothing else. A signed one is the same person in all of the requester's projects.
    """
    locks.link_caps(project.pk)
    same = Q(participant=arrival.participant) | Q(session=arrival.session)
    if visit := project.submissions.filter(same).first():
        return _come_back(visit, arrival)
    user = None
    if arrival.signed:
        earlier = Q(workers__prolific__participant=arrival.participant)
        earlier &= Q(workers__prolific__signed=True, workers__project__owner=project.owner_id)
        user = User.objects.filter(earlier).first()
    else:
        _check_daily_cap(project)
    user = user or User.objects.create(**users.guest_fields(arrival.participant))
    if project.workers.filter(user=user).exists():
        raise NotAllowed("You have already taken part in this project by another link.")
    name = arrival.participant
    if project.workers.filter(name=name).exists():
        name += f"-{secrets.token_hex(3)}"
    events.look(project.pk, events.Occasion.JOINING)
    worker = project.workers.create(user=_active(user), name=name, source=Worker.Source.PROLIFIC)
    ProlificSubmission.objects.create(worker=worker, project=project, **vars(arrival))
    return user


def _come_back(visit: ProlificSubmission, arrival: Arrival) -> User:
    user = visit.worker.user
    if user is None or (visit.participant, visit.session) != (arrival.participant, arrival.session):
        raise NotAllowed("You have already taken part in this project, in another submission.")
    holds_more = visit.signed or user.has_usable_password() or user.workers.count() > 1
    if holds_more and not arrival.signed:
        raise NotAllowed("This link alone cannot open your account. Use the browser you began in.")
    return _active(user)


def _active(user: User) -> User:
    if not user.is_active or user.is_requester:
        raise NotAllowed("This account cannot be opened from Prolific.")
    return user


def _check_daily_cap(project: Project) -> None:
    """Ids can be made up, so an unsigned link is as open as the project's own."""
    since = timezone.now() - timedelta(days=1)
    today = project.submissions.filter(signed=False, worker__joined_at__gte=since)
    if today.count() >= project.link_joins_a_day:
        message = "This project has taken all the new workers that it can today."
        raise NotAllowed(f"{message} Please return the submission on Prolific.", code="link_full")


@locks.transaction()
def leave(worker: Worker, reason: str) -> str:
    """End the visit of a worker who gets no HIT for `reason`. Returns its outcome, for good."""
    worker = locks.worker(worker.pk)
    if worker.assignments.open().exists():
        raise Conflict("Submit or return your HIT before you go back to Prolific.")
    visit = ProlificSubmission.objects.filter(worker=worker)
    if visit.filter(outcome="").update(outcome=prolific.outcome_for(worker, reason)):
        budget.note_leaving(worker)
    return visit.get().outcome
