"""The one server on which drafts are run."""

from contextlib import suppress

from django.conf import settings
from django.core.cache import cache
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from apps.core.errors import Conflict
from apps.engine.errors import InputError
from apps.engine.readers.connection import connection_string, read_only_session
from apps.engine.rehearsal import sandbox_version
from apps.sources.models import Connection

ABSENT = (
    "There is no sandbox to run SQL in. An admin sets SESHAT_WEB_SANDBOX_URL to a superuser's URL "
    "on a PostgreSQL server that is not a warehouse, and restarts Seshat Web."
)
_VERSION, _VERSION_SECONDS = "sandbox-version", 60


def exists() -> bool:
    return bool(settings.SANDBOX_URL)


def require() -> None:
    if not exists():
        raise Conflict(ABSENT)


def checked_url() -> str:
    """For a worker that is about to write there. Warehouses are only read, under whatever name they are reached."""
    require()
    url = str(settings.SANDBOX_URL)
    try:
        cluster, is_on_the_network = _identify(url)
    except InputError as failure:
        # Of the same kind, so that a job which was cut short waits for a sandbox that is restarting.
        raise type(failure)(f"The sandbox cannot be used. {failure} It is set by SESHAT_WEB_SANDBOX_URL.") from None
    for connection in Connection.objects.all():
        could_be_it = is_on_the_network or _server(connection.url)[0].startswith(("/", "@"))
        if _server(connection.url) == _server(url) or (could_be_it and _cluster_of(connection) == cluster):
            raise Conflict(
                f"The sandbox is on the same server as the connection {connection}, and Seshat Web never writes "
                "to a warehouse. An admin sets SESHAT_WEB_SANDBOX_URL to another server."
            )
    cache.delete(_VERSION)
    return url


def version() -> str | None:
    """None while the sandbox does not answer. Receipts are then judged by their other inputs."""
    if not exists():
        return None
    return cache.get_or_set(_VERSION, _ask_version, _VERSION_SECONDS) or None


def _ask_version() -> str:
    with suppress(InputError):
        return sandbox_version(_impatient(settings.SANDBOX_URL))
    return ""


def _cluster_of(connection: Connection) -> int | None:
    """A warehouse that is down, or keeps its identity to itself, is known by its address alone."""
    with suppress(InputError):
        return _identify(connection.url)[0]
    return None


def _identify(url: str) -> tuple[int, bool]:
    """A replica has the identifier of its primary."""
    question = "SELECT system_identifier, current_setting('listen_addresses') <> '' FROM pg_control_system()"
    with read_only_session(_impatient(url), "the server's identity") as session:
        [(cluster, is_on_the_network)] = session.execute(question).fetchall()
    return cluster, is_on_the_network


def _server(url: str) -> tuple[str, str]:
    parts = conninfo_to_dict(connection_string(url))
    return str(parts.get("host") or "/").lower(), str(parts.get("port") or 5432)


def _impatient(url: str) -> str:
    return make_conninfo(connection_string(url), connect_timeout=3)
