from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from tasks.accounts.visibility import acts_as_owner
from tasks.admission import shared_qualifications
from tasks.admission.forms import AdmissionForm, NameForm
from tasks.models import Grant, Project, Worker
from tasks.setup import projects
from tasks.web.access import owner_only, user_of
from tasks.web.forms import errors_on, posted, succeeded
from tasks.web.paging import page_of


@owner_only
def qualifications(request: HttpRequest, project: Project) -> HttpResponse:
    user, naming = user_of(request), "name" in request.POST
    name_form = NameForm(request.POST if naming else None)
    form = AdmissionForm(project, user, None if naming else posted(request))
    if name_form.is_valid():
        with errors_on(name_form):
            shared_qualifications.named(project, name_form.cleaned_data["name"], actor=user)
            return redirect("qualifications", project.pk)
    if form.is_valid():
        with errors_on(form):
            projects.update_admission(project, actor=user, **form.cleaned_data)
            return succeeded(request, "Saved.", "qualifications", project.pk)
    usable, is_owner = shared_qualifications.usable(project, user), acts_as_owner(project, user)
    held = Grant.objects.filter(qualification__in=usable, held=True)
    places = Worker.objects.filter(project__owner=project.owner_id, project__deleted_at=None)
    if not is_owner:
        places = project.workers.all()
        held = held.filter(user__in=places.values("user"))
    holders = Count("grants", filter=Q(grants__in=held))
    context = {
        "form": form,
        "name_form": name_form,
        "is_owner": is_owner,
        "qualifications": usable.annotate(holders=holders).order_by("name"),
        "page": page_of(request, _with_places(held, places).order_by("-pk")),
    }
    return render(request, "admission/qualifications.html", context)


def _with_places(grants: QuerySet[Grant], places: QuerySet[Worker]) -> QuerySet[Grant]:
    """Each holder as a worker whom the reader may see: if possible, where they got it."""
    theirs = places.filter(user=OuterRef("user")).order_by("pk")
    granted_to = theirs.filter(pk=OuterRef("worker"))

    def first(column: str) -> Coalesce:
        return Coalesce(*(Subquery(each.values(column)[:1]) for each in (granted_to, theirs)))

    found = grants.annotate(place_id=first("pk"), project_id=first("project"), name=first("name"))
    return found.filter(place_id__isnull=False).select_related("qualification")
