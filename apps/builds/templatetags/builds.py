import re

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from apps.core.templatetags.figures import figure

register = template.Library()

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_TONES = {
    "good": ("passed", "done", "matched", "accepted_by_authority"),
    "bad": ("failed", "unexplained"),
    "warn": ("stale", "open", "not_checked", "not_shown", "explained_pending_approval"),
}
_WORDS = {"explained_pending_approval": "explained, pending approval"}


@register.simple_tag
def verdict(state: str) -> SafeString:
    """The state of a test, a check, a receipt or a reconciliation, as a tag."""
    tone = next((tone for tone, states in _TONES.items() if state in states), "quiet")
    return format_html('<span class="tag {}">{}</span>', tone, _WORDS.get(state, state.replace("_", " ")))


@register.filter
def columns_of(rows: list[dict[str, str | None]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


@register.filter
def cell(row: dict[str, str | None], column: str) -> str | None:
    return row.get(column)


@register.filter
def has_line_break(text: str) -> bool:
    return "\n" in text or "\r" in text


@register.filter
def measured(value: object) -> str:
    """A count or a total with thousands separators; a day or a yes as it is."""
    if value is None:
        return "none"
    return figure(str(value)) if _NUMBER.fullmatch(str(value)) else str(value)


@register.filter
def values_of(mapping: dict[str, object]) -> list[object]:
    """In a template, `.values` would find a column of that name first."""
    return list(mapping.values())


@register.filter
def items_of(mapping: dict[str, object]) -> list[tuple[str, object]]:
    """Likewise, `.items` would find a table of that name."""
    return list(mapping.items())
