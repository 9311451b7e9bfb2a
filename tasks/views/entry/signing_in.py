from django.contrib.auth import login
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponseBase

from tasks.models import User
from tasks.views.access import public
from tasks.views.entry import throttles

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"

_password_form = LoginView.as_view(template_name="entry/sign_in.html")
sign_out = public(LogoutView.as_view())


@public
def sign_in(request: HttpRequest) -> HttpResponseBase:
    refusal = throttles.SigningIn().refusal(request) if request.method == "POST" else None
    return refusal or _password_form(request)


def start_session(request: HttpRequest, user: User) -> None:
    """Sign in a user whom a link has vouched for."""
    if request.user != user:
        login(request, user, backend=PASSWORD_BACKEND)
