"""The Team page, and what is done from it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from annoplatform.errors import InputError
from tasks.accounts import members
from tasks.accounts.visibility import rank_in
from tasks.admission import joining
from tasks.models import Member, Project
from tasks.operation import left_behind
from tasks.teams.forms import MemberForm, OwnerForm, RoleForm
from tasks.teams.pages.left_behind import end_ticked, offer
from tasks.web.access import owner_only, user_of
from tasks.web.confirming import FIELD, Question, confirm
from tasks.web.forms import errors_on, posted, succeeded


@owner_only
@require_http_methods(["GET", "HEAD", "POST"])
def team(request: HttpRequest, project: Project) -> HttpResponse:
    form = MemberForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            user, role = (
                members.find_account(form.cleaned_data["username"]),
                form.cleaned_data["role"],
            )
            return _changed(
                request, members.add_member(project, user, role, actor=user_of(request))
            )
    return team_page(request, project, form=form)


def team_page(request: HttpRequest, project: Project, **forms: object) -> HttpResponse:
    context = {
        "members": project.members.select_related("user").order_by("-role", "pk"),
        "annotators": set(
            project.workers.filter(user__memberships__project=project).values_list(
                "user", flat=True
            )
        ),
        "annotates": project.workers.filter(user=user_of(request)).exists(),
        "left_behind": left_behind.by_former_managers(project),
        "form": MemberForm(),
        "owner_form": OwnerForm(),
    }
    return render(request, "teams/team.html", context | forms)


def _changed(request: HttpRequest, member: Member) -> HttpResponse:
    article = "an" if member.role == Member.Role.ADJUDICATOR else "a"
    done = f"{member.user.username} is now {article} {member.role}."
    return succeeded(request, done, "team", member.project_id)


@owner_only
@require_POST
def change_role(request: HttpRequest, project: Project, member_id: int) -> HttpResponse:
    member, form = get_object_or_404(project.members, pk=member_id), RoleForm(request.POST)
    if not form.is_valid():
        raise InputError("A member is a manager or an adjudicator.")
    role = form.cleaned_data["role"]
    return _changed(request, members.change_role(member, role, actor=user_of(request)))


@owner_only
@require_POST
def remove(request: HttpRequest, project: Project, member_id: int) -> HttpResponse:
    # A second click finds nobody, and must still end on the Team page.
    member = project.members.filter(pk=member_id).first()
    if member is None and FIELD in request.POST:
        return succeeded(request, "They are no longer on the team.", "team", project.pk)
    return _confirm_removal(request, member or get_object_or_404(project.members, pk=member_id))


@owner_only
@require_POST
def leave(request: HttpRequest, project: Project) -> HttpResponse:
    return _confirm_removal(request, members.own_membership(project, user_of(request)))


def _confirm_removal(request: HttpRequest, member: Member) -> HttpResponse:
    project, actor, name = member.project, user_of(request), member.user.username
    back, left = reverse("team", args=[project.pk]), left_behind.by(member.user, [project])

    def ask() -> Question:
        if member.user == actor:
            text = "Its pages close to you at once. Your rulings and answers stay."
            return Question("Leave this project's team?", text, "Leave", danger=True)
        title = f"Remove {name} from the team?"
        return offer(Question(title, _what_follows(member), "Remove", danger=True), left)

    def act(_: None) -> str:
        members.remove_member(member, actor=actor)
        return f"{name} is no longer on the team of “{project}”.{end_ticked(request, left)}"

    def onward() -> str:
        return back if rank_in(project, actor) else reverse("home")

    return confirm(request, ask, act, back=back, onward=onward)


def _what_follows(member: Member) -> str:
    project = member.project
    text = "Its pages close to them at once, in open tabs too. Their rulings and answers stay."
    if project.workers.filter(user=member.user).exists():
        if members.works_as_member(project, member.user):
            text += " They can finish the items that they hold, and get no more."
        else:
            text += " They go on as a worker, unless you stop them on the Workers page."
    return text


@owner_only
@require_POST
def annotate(request: HttpRequest, project: Project) -> HttpResponse:
    joining.join_from_team(project, user_of(request))
    return redirect("work", project.pk)
