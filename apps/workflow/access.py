"""Denies access to the tables that are limited to other people: on their own, by a connection or through a lookup.

It checks the arguments in the URL, so a new page about a table is covered automatically.
"""

from collections.abc import Callable, Collection
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from apps.accounts.models import User
from apps.core.errors import Forbidden, Gone, Refused
from apps.core.middleware import is_api_request
from apps.jobs.models import Job
from apps.mapping.models import TeamDefault
from apps.sources.models import Connection, Delivery, Table, table_ids_limited_against
from apps.workflow.registry import all_hooks
from seshat_engine.maps.document import SourceMap

CLOSED = (
    "This table is limited to named people, or its connection or a table that it looks up is. An admin can add you."
)
_TABLE_LOOKUPS: dict[str, Callable[[Any], Q]] = {
    "table_id": lambda pk: Q(pk=pk),
    "job_id": lambda pk: Q(pk__in=Job.objects.filter(pk=pk).values("table_id")),
    "default_id": lambda pk: Q(pk__in=TeamDefault.objects.filter(pk=pk).values("revision__table")),
    "delivery_id": lambda pk: Q(pk__in=Delivery.objects.filter(pk=pk).values("meant_for")),
}


def require_table_access(person: User, **arguments: object) -> None:
    """Raises `Forbidden` if a route's `arguments` refer to a table that is closed to this person."""
    lookups = _TABLE_LOOKUPS | {name: find for app in all_hooks() for name, find in app.table_lookups.items()}
    for name in arguments.keys() & lookups.keys():
        if closed := Table.objects.closed_to(person).filter(lookups[name](arguments[name])).first():
            raise Gone("This table has been removed.") if closed.former_id else Forbidden(CLOSED)


def require_tables_open(person: User, table_ids: Collection[str]) -> None:
    if Table.objects.closed_to(person).filter(pk__in=table_ids).exists():
        raise Forbidden(CLOSED)


def require_lookups_open(person: User, source_map: SourceMap) -> None:
    """Call it before anything reads the tables that a map looks up. It says no more than the map's author typed."""
    if source_map.lookups and (closed := Table.objects.closed_to(person).filter(pk__in=source_map.looks_up).first()):
        raise Forbidden(
            f"This map looks up {closed}, which is limited to named people. "
            "Remove that lookup, or ask an admin to add you."
        )


def hidden_audit_subjects(person: User) -> set[str]:
    """The audit subjects of the tables and connections that are closed to this person."""
    tables = (Table(pk=table_id) for table_id in table_ids_limited_against(person))
    return {one.audit_name for one in (*tables, *Connection.objects.closed_to(person))}


class RequireTableAccess(MiddlewareMixin):
    """Checks access for pages. The API calls `require_table_access` itself, after authentication."""

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: dict[str, object]) -> Any:
        if isinstance(request.user, User) and not is_api_request(request):
            try:
                require_table_access(request.user, **kwargs)
            except Refused as refusal:
                return render(request, "refused.html", {"reason": refusal}, status=refusal.status)
        return None
