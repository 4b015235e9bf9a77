"""Radio buttons laid out by hand, so that each can carry its own evidence."""

from django import template
from django.forms import BoundField
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag
def radio(field: BoundField, value: str) -> SafeString:
    checked = " checked" if field.value() == value else ""
    return format_html(
        '<input type="radio" name="{}" value="{}" id="{}-{}"{}>', field.html_name, value, field.auto_id, value, checked
    )


@register.filter
def hidden_initial(field: BoundField) -> SafeString:
    """A hidden input with the field's initial value, by which the form tells what a person changed."""
    return field.as_hidden(only_initial=True)
