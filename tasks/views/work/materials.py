"""The requester's pages for uploaded media, personal data and written texts."""

from itertools import islice

from django import forms
from django.contrib import messages
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annoplatform.formats.writers import stream_table
from annoplatform.kinds.writing import Writing
from tasks.models import Project, Verification
from tasks.reports import written_texts
from tasks.reports.media import missing_files
from tasks.reports.privacy import findings
from tasks.services import audit_log
from tasks.services.masking import mask_items
from tasks.services.media import store_zip
from tasks.views.access import owner_only, user_of
from tasks.views.forms import errors_on, posted
from tasks.views.paging import page_of

_CATEGORIES = {"email": "Email addresses", "phone": "Phone numbers", "card": "Card numbers"}
_MISSING_LISTED = 50


class ZipForm(forms.Form):
    file = forms.FileField(
        label="Zip of pictures and recordings",
        help_text="An item names a file by its path in the zip, or by its name alone.",
        widget=forms.FileInput({"accept": ".zip"}),
    )


class MaskForm(forms.Form):
    categories = forms.MultipleChoiceField(
        label="What to mask", choices=list(_CATEGORIES.items()), widget=forms.CheckboxSelectMultiple
    )


@owner_only
@require_http_methods(["GET", "HEAD", "POST"])
def media(request: HttpRequest, project: Project) -> HttpResponse:
    form = ZipForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            stored = store_zip(project, form.cleaned_data["file"], actor=user_of(request))
            messages.success(request, f"Files stored: {stored.files:,}.")
            if stored.ignored:
                names = ", ".join(stored.ignored[:5])
                left_out = f"Left out, being neither pictures nor audio: {len(stored.ignored):,}"
                messages.warning(request, f"{left_out} ({names}).")
            return redirect("project-media", project.pk)
    context = {
        "project": project,
        "form": form,
        "stored": project.media.aggregate(files=Count("pk"), size=Sum("size", default=0)),
        "missing": list(islice(missing_files(project), _MISSING_LISTED)),
    }
    return render(request, "work/media.html", context, status=400 if form.errors else 200)


@owner_only
@require_http_methods(["GET", "HEAD", "POST"])
def privacy(request: HttpRequest, project: Project) -> HttpResponse:
    form = MaskForm(posted(request), initial={"categories": list(_CATEGORIES)})
    if form.is_valid():
        with errors_on(form):
            changed = mask_items(project, form.cleaned_data["categories"], actor=user_of(request))
            messages.success(request, f"Items masked: {changed:,}.")
            return redirect("project-privacy", project.pk)
    found = findings(project)
    counts = [(title, found.counts[category]) for category, title in _CATEGORIES.items()]
    context = {"project": project, "form": form, "findings": found, "counts": counts}
    return render(request, "work/privacy.html", context, status=400 if form.errors else 200)


@owner_only
@require_safe
def texts(request: HttpRequest, project: Project) -> HttpResponse:
    _require_writing(project)
    listed, show = written_texts.texts(project), request.GET.get("show")
    if show in written_texts.VERDICTS:
        listed = listed.filter(verdict=show)
    elif show == "flagged":
        listed = listed.filter(written_texts.FLAGGED)
    page = page_of(request, listed)
    link = Verification.objects.filter(writing=project).first()
    context = {
        "project": project,
        "judging": link and link.judging,
        "totals": written_texts.totals(project),
        "writers": written_texts.by_writer(project)[:100],
        "page": page,
        "rows": [(t, t.answer.value["texts"][t.field], written_texts.flags(t)) for t in page],
        "filters": [*written_texts.VERDICTS, "flagged"],
        "show": show,
    }
    return render(request, "work/texts.html", context)


@owner_only
@require_safe
def verified_texts(request: HttpRequest, project: Project) -> HttpResponseBase:
    _require_writing(project)
    audit_log.record(user_of(request), "exported", "verified texts", project=project)
    columns, rows = written_texts.verified_columns(project), written_texts.verified_rows(project)
    return StreamingHttpResponse(
        stream_table("csv", columns, rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="verified.csv"'},
    )


def _require_writing(project: Project) -> None:
    if project.kind != Writing.name:
        raise Http404
