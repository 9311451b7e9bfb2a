"""Ways in: the front page, signing in, and workers' links."""

from django.urls import path

from tasks.views.entry import home, links, passwords, signing_in

urlpatterns = [
    path("", home.home, name="home"),
    path("work/", home.find_work, name="find-work"),
    path("sign-in/", signing_in.sign_in, name="sign-in"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
    path("invitation/<str:secret>/", links.invitation, name="invitation"),
    path("join/<str:code>/", links.join, name="join"),
    path("first-admin/<str:secret>/", passwords.first_admin, name="first-admin"),
    path("password/<uidb64>/<token>/", passwords.set_password, name="set-password"),
]
