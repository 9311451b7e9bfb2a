from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from tasks.admission import invitees, joining
from tasks.models import Project, Token
from tasks.setup import lifecycle
from tasks.web.access import owner_only, user_of
from tasks.web.addresses import absolute_url
from tasks.web.forms import errors_on, posted, succeeded
from tasks.web.paging import page_of
from tasks.web.repeats import act_once

_MOST_NAMES = 1_000  # links are shown only once, so their request must not time out


class InvitationForm(forms.Form):
    name = forms.CharField(
        label="Names",
        widget=forms.Textarea({"rows": 3}),
        max_length=20_000,
        help_text=f"One a line, up to {_MOST_NAMES:,}. Each gets a link of their own, and goes by "
        "this name in exports.",
    )
    remove_password = forms.BooleanField(
        label="Remove the password of any whose earlier link was revoked",
        help_text="Whoever had that link may have set it. With the new link they can set another.",
        required=False,
        initial=True,
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        if not invitees.with_doubtful_passwords(project).exists():
            del self.fields["remove_password"]

    def clean_name(self) -> list[str]:
        lines = self.cleaned_data["name"].splitlines()
        names = list(dict.fromkeys(filter(None, map(str.strip, lines))))
        if len(names) > _MOST_NAMES:
            raise forms.ValidationError(f"Invite at most {_MOST_NAMES:,} people at a time.")
        return names


@owner_only
def invitations(request: HttpRequest, project: Project) -> HttpResponse:
    form, links = InvitationForm(project, posted(request)), {}
    if form.is_valid():
        with errors_on(form):
            remove = form.cleaned_data.get("remove_password", False)
            # All are checked first, since each is invited in a transaction of its own.
            names = joining.check_invitees(
                project, form.cleaned_data["name"], actor=user_of(request), remove_password=remove
            )
            links = act_once(
                request, lambda: {name: _invite(request, project, name, remove) for name in names}
            )
            form = InvitationForm(project)
    live = Token.objects.filter(project=project, revoked_at=None).order_by("-pk")
    context = {
        "form": form,
        "links": list(links.items()),
        "open_link": absolute_url(request, reverse("join", args=[project.link_code])),
        "page": page_of(request, live),
    }
    return render(request, "admission/invitations.html", context)


def _invite(request: HttpRequest, project: Project, name: str, remove_password: bool) -> str:
    actor = user_of(request)
    _, secret = joining.invite(project, name, actor=actor, remove_password=remove_password)
    return absolute_url(request, reverse("invitation", args=[secret]))


@owner_only
@require_POST
def replace_link(request: HttpRequest, project: Project) -> HttpResponse:
    lifecycle.replace_link(project, actor=user_of(request))
    messages.success(request, "The old link no longer works. Workers who had joined can go on.")
    return redirect("invitations", project.pk)


@owner_only
@require_POST
def revoke(request: HttpRequest, project: Project, token_id: int) -> HttpResponse:
    token = get_object_or_404(Token, project=project, pk=token_id)
    if joining.revoke_invitation(token, actor=user_of(request)):
        left = "gets no more work here unless you invite them again"
    else:
        left = "still has another link to this project"
    done = f"That link no longer works. {token.name} {left}."
    if invitees.with_doubtful_passwords(project).filter(pk=token.user_id).exists():
        done += " Their account has a password, which you can remove as you make them a new link."
    return succeeded(request, done, "invitations", project.pk)
