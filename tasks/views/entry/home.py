"""The first page after signing in: a requester's projects, or the work open to a worker."""

from django import forms
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from tasks.reports.visibility import managed_projects, open_projects
from tasks.views.access import signed_in, user_of
from tasks.views.paging import page_of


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
    wanted = {name: value for name, value in form.cleaned_data.items() if value}
    page = page_of(request, open_projects(user_of(request), **wanted), 20)
    return render(request, "entry/find_work.html", {"form": form, "page": page})
