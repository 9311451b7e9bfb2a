"""How forms are drawn, and how a service's refusal reaches them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from annoplatform.errors import InputError


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show an InputError raised in the block beside the field that it names."""
    try:
        yield
    except InputError as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data: None, which leaves it unbound, unless the request is a POST."""
    return request.POST if request.method == "POST" else None
