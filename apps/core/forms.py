from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.forms.renderers import TemplatesSetting

from apps.core.errors import Conflict, Invalid
from apps.engine.errors import InputError


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Turns a service's refusal into the form's error, so the page comes back with what was typed."""
    try:
        yield
    except (Conflict, Invalid, InputError) as refusal:
        form.add_error(None, str(refusal))
