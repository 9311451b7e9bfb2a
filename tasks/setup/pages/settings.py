from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annoplatform.kinds import KINDS
from tasks.models import Project
from tasks.setup import projects
from tasks.setup.forms import TaskForm, WorkForm
from tasks.web.access import owner_only, requester_only, user_of
from tasks.web.forms import errors_on, posted
from tasks.web.repeats import act_once


@requester_only
def new_project(request: HttpRequest) -> HttpResponse:
    kind = KINDS.get(request.GET.get("kind", ""))
    if kind is None:
        blank = [each({}) for each in KINDS.values()]
        return render(request, "setup/choose_kind.html", {"kinds": blank})
    form = TaskForm(Project(kind=kind.name), posted(request))
    if form.is_valid():
        with errors_on(form):
            fields = form.settings() | {"short_hits": Project.ShortHits.PRO_RATA}
            create = partial(projects.create_project, user_of(request), kind=kind.name, **fields)
            return redirect("upload", act_once(request, lambda: create().pk))
    return render(request, "setup/new_project.html", {"form": form, "kind_title": kind.title})


@owner_only
def task_settings(request: HttpRequest, project: Project) -> HttpResponse:
    form = TaskForm(project, posted(request))
    return form.respond(request, "setup/settings.html", "setup", project.pk, title="Task")


@owner_only
def work_settings(request: HttpRequest, project: Project) -> HttpResponse:
    form = WorkForm(project, posted(request))
    return form.respond(request, "setup/work_settings.html", "setup", project.pk)
