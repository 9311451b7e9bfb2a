import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from tasks.db import audit_log
from tasks.models import Project
from tasks.web.access import owner_only
from tasks.web.forms import SearchForm
from tasks.web.paging import page_of

_WORKER = re.compile(r"worker ([0-9]{1,18})")  # the log holds no worker's name


@owner_only
@require_safe
def log(request: HttpRequest, project: Project) -> HttpResponse:
    search = SearchForm(request.GET)
    page = page_of(request, audit_log.find_audit_entries(search.words(), project=project))
    about = {
        entry.pk: int(found[1]) for entry in page if (found := _WORKER.fullmatch(entry.detail))
    }
    workers = project.workers.in_bulk(about.values())
    rows = [
        (entry, project.worded(entry.action), workers.get(about.get(entry.pk))) for entry in page
    ]
    return render(request, "teams/log.html", {"search": search, "page": page, "rows": rows})
