"""Who holds which work, and taking it back."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annoplatform.formats.report import counted
from tasks.errors import Conflict
from tasks.models import Assignment, Project
from tasks.web.access import owner_only, user_of
from tasks.web.confirming import Question, confirm
from tasks.web.paging import page_of
from tasks.work import holding


@owner_only
@require_safe
def in_progress(request: HttpRequest, project: Project) -> HttpResponse:
    page = page_of(request, holding.held(project))
    rows = [(hit, holding.saved_answers(hit)) for hit in page]
    return render(request, "work/in_progress.html", {"page": page, "rows": rows})


@owner_only
@require_POST
def take_back(request: HttpRequest, project: Project, assignment_id: int) -> HttpResponse:
    hit = get_object_or_404(project.assignments, pk=assignment_id)
    ended = Conflict(project.worded("That HIT has ended already."))

    def ask() -> Question:
        if hit.status != Assignment.Status.OPEN:
            raise ended
        saved = holding.saved_answers(hit)
        facts = [("Worker", hit.worker.name)]
        if hit.purpose != Assignment.Purpose.WORK:
            text = "Practice and tests count only when submitted. The worker can begin again."
        else:
            facts += [
                ("Kept" if project.unpaid else "Kept and paid", counted(saved, "saved answer")),
                ("Taken back", counted(len(hit.slots) - saved, "item")),
            ]
            text = "Others can then be given those items. The worker can still take new work."
        return Question(project.worded("Take this HIT back?"), text, "Take back", facts)

    def act(_: None) -> str:
        if not holding.take_back(hit, actor=user_of(request)):
            raise ended
        return f"Taken back from {hit.worker.name}."

    return confirm(request, ask, act, back=reverse("in-progress", args=[project.pk]))
