import psycopg
from django.db import transaction
from psycopg.conninfo import conninfo_to_dict

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core import vault
from apps.core.errors import Invalid
from apps.core.validation import is_storable, save_valid
from apps.engine.readers.postgres import check_connection
from apps.sources.models import Connection


def add_connection(name: str, url: str, *, actor: User) -> Connection:
    actor.require(Role.ADMIN, to="add a connection")
    connection = Connection(name=name, address=_address(url), locked_url=vault.lock(url.encode()))
    check_connection(url)
    with transaction.atomic():
        save_valid(connection)
        audit.record("connection.added", actor=actor, subject=connection, address=connection.address)
    return connection


def connection_named(name: str) -> Connection:
    connection = is_storable(name) and Connection.objects.filter(name=name).first()
    if not connection:
        raise Invalid(f"There is no connection named {name!r}. An admin can add it.")
    return connection


def _address(url: str) -> str:
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        # Their message would quote the URL, password included.
        raise Invalid("That is not a PostgreSQL address. It starts with postgresql:// and names a host.") from None
    return f"{parts.get('user', '')}@{parts.get('host', '')}:{parts.get('port', 5432)}/{parts.get('dbname', '')}"
