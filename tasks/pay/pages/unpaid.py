"""What stands at the addresses of the Pay tab while a project has none."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from tasks.models import Project
from tasks.web.access import View


def unless_unpaid(view: View) -> View:
    """Work that was rejected keeps the real page, since its worker may appeal."""

    @wraps(view)
    def shown(request: HttpRequest, project: Project, **arguments: Any) -> HttpResponseBase:
        if request.method != "POST" and project.unpaid and not project.rejections.exists():
            return render(request, "pay/unpaid.html")
        return view(request, project, **arguments)

    return shown
