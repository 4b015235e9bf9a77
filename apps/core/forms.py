from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from apps.core.errors import Conflict, Invalid
from seshat_engine.errors import InputError


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class Select(forms.Select):
    """A faster select: Django renders a template for each option, which is slow for hundreds of them."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        options = ((key, " selected" if key == value else "", label) for key, label in self.choices)
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        inside = format_html_join("", '<option value="{}"{}>{}</option>', options)
        return format_html('<select name="{}"{}>{}</select>', name, attributes, inside)


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Turns a service's refusal into the form's error, so the page comes back with what was typed."""
    try:
        yield
    except (Conflict, Invalid, InputError) as refusal:
        form.add_error(None, str(refusal))
