from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from tasks.admission import joining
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

    def clean_name(self) -> list[str]:
        lines = self.cleaned_data["name"].splitlines()
        names = list(dict.fromkeys(filter(None, map(str.strip, lines))))
        if len(names) > _MOST_NAMES:
            raise forms.ValidationError(f"Invite at most {_MOST_NAMES:,} people at a time.")
        return names


@owner_only
def invitations(request: HttpRequest, project: Project) -> HttpResponse:
    form, links = InvitationForm(posted(request)), {}
    if form.is_valid():
        with errors_on(form):
            # All are checked first, since each is invited in a transaction of its own.
            names = joining.check_invitees(
                project, form.cleaned_data["name"], actor=user_of(request)
            )
            links = act_once(
                request, lambda: {name: _invite(request, project, name) for name in names}
            )
            form = InvitationForm()
    live = Token.objects.filter(project=project, revoked_at=None).order_by("-pk")
    context = {
        "form": form,
        "links": list(links.items()),
        "open_link": absolute_url(request, reverse("join", args=[project.link_code])),
        "page": page_of(request, live),
    }
    return render(request, "admission/invitations.html", context)


def _invite(request: HttpRequest, project: Project, name: str) -> str:
    _, secret = joining.invite(project, name, actor=user_of(request))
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
    return succeeded(request, done, "invitations", project.pk)
