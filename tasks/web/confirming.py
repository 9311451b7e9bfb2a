"""Asking before an act that cannot be undone, and then doing exactly what was asked about."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annoplatform.errors import InputError
from tasks.accounts import idempotency
from tasks.errors import Conflict
from tasks.web.access import user_of

FIELD = "confirmed"
_TICKED = "also"
_GOOD_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Option:
    """A box that can be ticked with the answer. The act asks `ticked` about it."""

    name: str
    label: str
    help: str
    initial: bool = False


def ticked(request: HttpRequest, name: str) -> bool:
    return name in request.POST.getlist(_TICKED)


@dataclass(frozen=True)
class Question:
    title: str
    text: str
    button: str
    facts: Sequence[tuple[str, str]] = ()
    plan: Any = None  # JSON: what the act must keep to
    danger: bool = False
    options: Sequence[Option] = ()

    @property
    def has_long_facts(self) -> bool:
        return any(len(str(value)) > 100 for _, value in self.facts)


def confirm(
    request: HttpRequest,
    ask: Callable[[], Question | None],
    act: Callable[[Any], str],
    *,
    back: str,
    onward: Callable[[], str] | None = None,
) -> HttpResponse:
    """Answer a POST with a question, and the same POST, confirmed, by acting once.

    `ask` changes nothing, and gives None if there is nothing to confirm. `act` gets the plan that
    was shown, and returns what to say. If it cannot keep to the plan it raises `Changed`, having
    done nothing, and the question is put anew. It ends at `onward()`, or else `back`.
    """
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name not in (FIELD, _TICKED, "csrfmiddlewaretoken")
    ]
    # By words, as a browser may send a text's line breaks in another form the second time.
    asked = [(name, value.split()) for name, value in fields]
    salt, problem = f"{FIELD} {request.user.pk} {request.path} {asked}", ""

    def done(message: str) -> HttpResponse:
        messages.success(request, message)
        return redirect(onward() if onward else back)

    if token := request.POST.get(FIELD):
        try:
            key, plan = signing.loads(token, salt=salt, max_age=_GOOD_FOR)
            return done(idempotency.once(user_of(request), key, FIELD, lambda: act(plan))[0])
        except idempotency.UnderWay:
            messages.info(request, "Your first click is being carried out. Reload to see it.")
            return redirect(back)
        except signing.BadSignature:
            problem = "That question was out of date, so nothing was done."
        except (Conflict, InputError) as error:
            problem = str(error)
    try:
        question = ask()
        if question is None and not problem:
            return done(act(None))
    except (Conflict, InputError) as error:
        question, problem = None, str(error)
    if question is None:
        messages.error(request, problem)
        return redirect(back)
    signed = [secrets.token_hex(16), question.plan]
    fields.append((FIELD, signing.dumps(signed, salt=salt, compress=True)))
    context = {"question": question, "fields": fields, "problem": problem, "back": back}
    return render(request, "web/confirm.html", context)
