"""The first page after signing in: a requester's projects, or the work open to a worker."""

from decimal import Decimal

from django import forms
from django.db.models import Exists, OuterRef, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from tasks.models import Project, Worker
from tasks.reports.visibility import managed_projects
from tasks.views.access import signed_in, user_of
from tasks.views.paging import page_of

_ORDERS = {"pay": "-reward", "new": "-published_at"}


class SearchForm(forms.Form):
    keyword = forms.CharField(required=False)
    least = forms.DecimalField(
        label="Least reward a HIT", required=False, min_value=0, max_digits=10
    )
    order = forms.ChoiceField(
        label="Show first", required=False, choices=[("pay", "Best paid"), ("new", "Newest")]
    )


@signed_in
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if not user.is_requester:
        return redirect("find-work")
    projects = managed_projects(user).select_related("owner").order_by("-pk")
    page = page_of(request, projects.annotate(n_labels=Sum("workers__n_labels", default=0)))
    return render(request, "entry/projects.html", {"page": page})


@signed_in
@require_safe
def find_work(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    form.is_valid()
    wanted = form.cleaned_data
    joined = Exists(Worker.objects.filter(project=OuterRef("pk"), user=user_of(request)))
    projects = Project.objects.filter(
        joined | Q(access=Project.Access.LISTED),
        status=Project.Status.OPEN,
        reward__gte=wanted.get("least") or Decimal(0),
    )
    for word in wanted.get("keyword", "").split()[:10]:
        projects = projects.filter(
            Q(name__icontains=word) | Q(keywords__icontains=word) | Q(question__icontains=word)
        )
    order = _ORDERS[wanted.get("order") or "pay"]
    page = page_of(request, projects.select_related("owner").order_by(order, "pk"), 20)
    return render(request, "entry/find_work.html", {"form": form, "page": page})
