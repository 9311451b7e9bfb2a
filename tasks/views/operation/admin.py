"""The admins' pages: accounts, jobs and the audit log."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from tasks.models import JobStatus, ScoreState, User
from tasks.reports import operation, records
from tasks.reports.pay.balances import unpaid_to
from tasks.services import accounts, passwords, personal_data
from tasks.views.access import absolute_url, admin_only, user_of
from tasks.views.forms import errors_on, posted
from tasks.views.paging import page_of


class SearchForm(forms.Form):
    q = forms.CharField(label="Search", required=False)

    def words(self) -> str:
        return self.cleaned_data["q"] if self.is_valid() else ""


class NewAccountForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=User.Role.choices, initial=User.Role.REQUESTER)


class AccountForm(forms.Form):
    role = forms.ChoiceField(choices=User.Role.choices)
    active = forms.BooleanField(label="May sign in and use its tokens", required=False)


@admin_only
def account_list(request: HttpRequest) -> HttpResponse:
    form, search = NewAccountForm(posted(request)), SearchForm(request.GET)
    if form.is_valid():
        with errors_on(form):
            name, role = form.cleaned_data["username"], form.cleaned_data["role"]
            user = accounts.add_user(name, role, actor=user_of(request))
            return _account_page(request, user, link=True)
    page = page_of(request, records.find_accounts(search.words()))
    return render(
        request, "operation/accounts.html", {"form": form, "search": search, "page": page}
    )


@admin_only
def account(request: HttpRequest, user_id: int) -> HttpResponse:
    user, admin = get_object_or_404(User, pk=user_id), user_of(request)
    action = request.POST.get("action")
    if action == "erase":
        personal_data.erase(user, actor=admin, forfeit="forfeit" in request.POST)
        messages.success(request, "The account is erased. Its labels stay, with no name on them.")
        return redirect("admin-accounts")
    if action == "save" and (form := AccountForm(request.POST)).is_valid():
        accounts.change_account(user, actor=admin, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("admin-accounts")
    return _account_page(request, user, link=action == "reset")


def _account_page(request: HttpRequest, user: User, *, link: bool) -> HttpResponse:
    context = {
        "account": user,
        "owed": unpaid_to(user),
        "form": AccountForm(initial={"role": user.role, "active": user.is_active}),
        "link": link and absolute_url(request, passwords.reset_path(user, actor=user_of(request))),
    }
    return render(request, "operation/account.html", context)


@admin_only
@require_safe
def jobs(request: HttpRequest) -> HttpResponse:
    age = operation.last_job_age()
    context = {
        "jobs": JobStatus.objects.order_by("name"),
        "overdue": age is None or age > operation.JOBS_OVERDUE,
        "backlog": operation.backlog(),
        "celery": bool(settings.REDIS_URL),
        "queues": operation.queue_lengths() if settings.REDIS_URL else None,
        "failed": ScoreState.objects.exclude(error="").select_related("project")[:50],
    }
    return render(request, "operation/jobs.html", context)


@admin_only
@require_safe
def audit_log(request: HttpRequest) -> HttpResponse:
    search = SearchForm(request.GET)
    entries = records.find_audit_entries(search.words())
    context = {"search": search, "page": page_of(request, entries)}
    return render(request, "operation/audit_log.html", context)
