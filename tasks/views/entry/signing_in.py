from django.contrib.auth import login
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest

from tasks.models import User
from tasks.views.access import public

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"

sign_in = public(LoginView.as_view(template_name="entry/sign_in.html"))
sign_out = public(LogoutView.as_view())


def start_session(request: HttpRequest, user: User) -> None:
    """Sign in a user whom a link has vouched for."""
    if request.user != user:
        login(request, user, backend=PASSWORD_BACKEND)
