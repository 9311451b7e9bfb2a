"""The one-time links that set a password."""

from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from tasks.models import User
from tasks.services import accounts
from tasks.services import first_admin as setup
from tasks.views.access import public
from tasks.views.entry.signing_in import PASSWORD_BACKEND, start_session
from tasks.views.errors import explain
from tasks.views.forms import errors_on, posted

set_password = public(
    PasswordResetConfirmView.as_view(
        template_name="entry/set_password.html",
        post_reset_login=True,
        post_reset_login_backend=PASSWORD_BACKEND,
        success_url=reverse_lazy("home"),
    )
)


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username",)


@public
def first_admin(request: HttpRequest, secret: str) -> HttpResponse:
    if not setup.link_works(secret):
        message = "It is incomplete, or this installation already has its admin."
        return explain(request, 404, "This link does not work", message)
    form = AccountForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            name, password = form.cleaned_data["username"], form.cleaned_data["password1"]
            admin = accounts.add_user(name, User.Role.ADMIN, password)
            start_session(request, admin)
            return redirect("home")
    return render(request, "entry/first_admin.html", {"form": form})
