from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page[Any]:
    """The page that `?page=` names, for `parts/pager.html`."""
    return Paginator(rows, size).get_page(request.GET.get("page"))
