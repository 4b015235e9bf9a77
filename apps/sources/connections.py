from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError
from django.utils import timezone
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core import vault
from apps.core.errors import Conflict, Invalid
from apps.core.turns import calling
from apps.core.validation import is_storable, save_valid
from apps.jobs import services as jobs
from apps.sources.models import Connection
from seshat_engine.errors import InputError
from seshat_engine.readers.catalog import TableEntry, check_connection, list_tables
from seshat_engine.readers.connection import connection_string


def add_connection(name: str, url: str, *, actor: User) -> Connection:
    return save_connection(Connection(name=name), url=url, actor=actor)


def save_connection(connection: Connection, *, url: str = "", password: str = "", actor: User) -> Connection:
    """Stores a new or changed connection, once the server has accepted it.

    With no URL the stored one stays. A new URL never inherits the stored password, which would send it to another host.
    """
    is_new = connection.pk is None
    actor.require(Role.ADMIN, to="add a connection" if is_new else "change a connection")
    if not is_storable(password + connection.root_certificate):
        raise Invalid("The password or the certificate's path holds a character that is not text. Type it again.")
    given = url if url or is_new else vault.unlock(connection.locked_url).decode()
    complete = make_conninfo(connection_string(given), password=password or None)
    connection.locked_url, connection.address = vault.lock(complete.encode()), _address(complete)
    connection.last_check, connection.checked_at = _check(connection), timezone.now()
    with transaction.atomic():
        save_valid(connection)
        audit.record(
            "connection.added" if is_new else "connection.changed",
            actor=actor,
            subject=connection,
            address=connection.address,
            tls=connection.tls or None,
            reads_at_once=connection.max_reads,
        )
    return connection


@transaction.atomic
def limit_to(connection: Connection, people: Collection[User], *, actor: User) -> None:
    """Limits a connection to `people`; an empty list opens it to all. Works while the warehouse is down."""
    actor.require(Role.ADMIN, to="say who may use a connection")
    connection.people.set(people)
    names = sorted(person.username for person in people)
    audit.record("connection.limited" if names else "connection.opened", actor=actor, subject=connection, people=names)
    jobs.enqueue("inboxes", table_id="", actor=actor, connection=connection.pk)


def recheck_connection(connection: Connection, *, actor: User) -> None:
    actor.require(Role.ADMIN, to="test a connection")
    try:
        connection.last_check = _check(connection)
    except InputError as failure:
        connection.last_check = {"failure": str(failure)}
    connection.checked_at = timezone.now()
    connection.save(update_fields=["last_check", "checked_at"])


@transaction.atomic
def remove_connection(connection: Connection, *, actor: User) -> None:
    actor.require(Role.ADMIN, to="remove a connection")
    try:
        connection.delete()
    except ProtectedError:
        raise Conflict(
            f"{connection} stays, because tables or their past profiles come from it. "
            "Remove those that were never signed. To end its access, change the role's password in the warehouse."
        ) from None
    audit.record("connection.removed", actor=actor, subject=connection)


def connection_named(name: str) -> Connection:
    connection = is_storable(name) and Connection.objects.filter(name=name).first()
    if not connection:
        raise Invalid(f"There is no connection named {name!r}. An admin can add it.")
    return connection


def tables_in(connection: Connection) -> list[TableEntry]:
    with _calling(connection):
        return list_tables(connection.url)


def _check(connection: Connection) -> dict[str, Any]:
    with _calling(connection):
        return check_connection(connection.url).to_plain()


def _calling(connection: Connection) -> AbstractContextManager[None]:
    return calling(f"The server at {connection.address.rpartition('@')[2]}")


def _address(dsn: str) -> str:
    parts = conninfo_to_dict(dsn)
    return f"{parts.get('user', '')}@{parts.get('host', '')}:{parts.get('port', 5432)}/{parts.get('dbname', '')}"
