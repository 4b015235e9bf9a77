from decimal import Decimal

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.filter
def figure(value: int | Decimal | str | None) -> str:
    """Formats an exact count or amount with thousands separators, or "pending" if it was not measured."""
    if value is None or value == "":
        return "pending"
    return f"{Decimal(value):,f}"


@register.simple_tag
def bar(part: float | None, whole: float | None, tone: str = "") -> SafeString:
    """Draws part/whole as a bar. It is SVG because the content security policy forbids inline styles."""
    share = min(100 * (part or 0) / whole, 100) if whole else 0
    return format_html(
        '<svg class="bar {}" aria-hidden="true"><rect width="100%" height="100%"/>'
        '<rect width="{}%" height="100%"/></svg>',
        tone,
        f"{max(share, 2) if part else 0:.1f}",  # a sliver, so that "a few" never looks like "none"
    )
