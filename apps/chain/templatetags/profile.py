"""Counts that open their rows, and small charts. The page's context holds `state` and the masked `profile`."""

import re
from decimal import Decimal

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from apps.core.templatetags.figures import figure
from seshat_engine.profile.issues import query_for
from seshat_engine.profile.model import MEASURES, PENDING, ColumnProfile, Reading
from seshat_engine.profile.query import RowsKind

register = template.Library()

_SPARK_WIDTH, _SPARK_HEIGHT = 112, 22
_SPARK_VALUES = 6


@register.simple_tag(takes_context=True)
def rows_url(context: template.Context, kind: RowsKind, *columns: str | list[str], rank: int | None = None) -> str:
    names = [name for one in columns for name in ([one] if isinstance(one, str) else one)]
    query = query_for(context["profile"], kind, *names, rank=rank)
    return f"{reverse('profile:rows', args=[context['state'].table.pk])}?{query.to_query_string()}"


@register.simple_tag(takes_context=True)
def count(
    context: template.Context, number: int | None, kind: RowsKind, *columns: str | list[str], rank: int | None = None
) -> str:
    if not number:
        return PENDING if number is None else "0"
    return format_html('<a href="{}">{}</a>', rows_url(context, kind, *columns, rank=rank), figure(number))


@register.simple_tag(takes_context=True)
def column_links(context: template.Context, names: str | list[str], separator: str = " + ") -> SafeString:
    table_id, positions = context["state"].table.pk, context["profile"].positions
    links = [
        (reverse("profile:column", args=[table_id, positions[name]]), name)
        for name in ([names] if isinstance(names, str) else names)
    ]
    return format_html_join(separator, '<a href="{}"><bdi>{}</bdi></a>', links)


@register.filter
def minus(whole: int, part: int) -> int:
    return whole - part


@register.filter
def total(reading: ColumnProfile | Reading) -> str:
    """The sum, with as many decimals as the proposed type has."""
    if reading.sum is None:
        return ""
    scale = re.fullmatch(r"numeric\([0-9]+,([0-9]+)\)", reading.proposed_type)
    written = len(f"{reading.sum:f}".partition(".")[2])
    return f"{Decimal(reading.sum):,.{max(written, int(scale[1]) if scale else 0)}f}"


@register.filter
def range_value(value: str, column: ColumnProfile) -> str:
    """Formats a minimum, maximum or bin edge. Amounts get separators; a year, a date or a text stays as it is."""
    if column.role not in MEASURES or not column.values or not column.values.histogram:
        return value
    whole, _, fraction = figure(value).partition(".")
    return f"{whole}.{fraction[:2]}{fraction[2:].rstrip('0')}".rstrip(".")


@register.filter
def format_example(reading: ColumnProfile | Reading) -> str:
    if number := reading.number_format:
        return number.example
    return " in ".join(filter(None, [reading.date_format, reading.time_zone]))


@register.simple_tag
def sparkline(column: ColumnProfile, row_count: int) -> str:
    """Draws a small histogram or, for a column with no order, the shares of its commonest values."""
    if not (column.values and column.values.top):
        return ""
    bars: list[tuple[str, float, float, float]] = []  # class, left, width, height
    if bins := column.values.histogram:
        width, tallest = _SPARK_WIDTH / len(bins), max(one.count for one in bins) or 1
        for place, one in enumerate(bins):
            height = max(_SPARK_HEIGHT * one.count / tallest, 1) if one.count else 0
            bars.append(("", place * width, width - 1, height))
    else:
        left = 0.0
        bars.append(("rest", 0, _SPARK_WIDTH, 10))
        for value in column.values.top[:_SPARK_VALUES]:
            width = _SPARK_WIDTH * value.count / row_count
            bars.append(("", left, max(width - 1, width / 2), 10))
            left += width
    rectangles = format_html_join(
        "",
        '<rect class="{}" x="{}" y="{}" width="{}" height="{}"/>',
        [(tone, *(f"{n:.1f}" for n in (x, _SPARK_HEIGHT - high, wide, high))) for tone, x, wide, high in bars],
    )
    return format_html(
        '<svg class="sketch" width="{}" height="{}" aria-hidden="true">{}</svg>',
        _SPARK_WIDTH,
        _SPARK_HEIGHT,
        rectangles,
    )
