"""Uploaded media, for those who may see the item that names them."""

import re

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annoplatform.kinds.media import content_type
from tasks.models import Project
from tasks.reports.media import columns_seen, find_file, visible_item
from tasks.views.access import owner_only, signed_in, user_of

_RANGE = re.compile(r"bytes=(\d{1,18})-(\d{0,18})", re.ASCII)
_LARGEST_PART = 4 * 2**20


@signed_in
@require_safe
def worker_media(request: HttpRequest, project_id: int, handle: int) -> HttpResponseBase:
    project = get_object_or_404(Project, pk=project_id)
    visible, column = visible_item(project, user_of(request), handle), request.GET.get("column")
    if visible is None or column not in columns_seen(project, visible[0]):
        raise Http404
    return serve(request, project, visible[0].data[column])


@owner_only
@require_safe
def owner_media(request: HttpRequest, project: Project, item_id: int) -> HttpResponseBase:
    item = get_object_or_404(project.items, pk=item_id)
    return serve(request, project, item.data.get(request.GET.get("column"), ""))


def serve(request: HttpRequest, project: Project, name: str) -> HttpResponseBase:
    """Send the file, or the part asked for: a browser cannot seek in audio without that."""
    file = find_file(project, name)
    if file is None or not file.path.is_file():
        raise Http404
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "private, max-age=600"}
    media_type = content_type(file.name)
    asked = _RANGE.fullmatch(request.headers.get("Range", ""))
    if asked is None:
        return FileResponse(file.path.open("rb"), content_type=media_type, headers=headers)
    first = int(asked[1])
    last = min(int(asked[2] or file.size), file.size - 1, first + _LARGEST_PART - 1)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
    with file.path.open("rb") as content:
        content.seek(first)
        part = content.read(last - first + 1)
    headers["Content-Range"] = f"bytes {first}-{last}/{file.size}"
    return HttpResponse(part, content_type=media_type, status=206, headers=headers)
