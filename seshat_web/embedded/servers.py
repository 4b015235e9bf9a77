"""The database and broker of one instance: the ones that the environment names, or else private ones."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from seshat_web.embedded.postgres import Postgres
from seshat_web.embedded.supervisor import Supervisor
from seshat_web.embedded.valkey import Valkey
from seshat_web.home import Home

DATABASE_URL, REDIS_URL = "SESHAT_WEB_DATABASE_URL", "SESHAT_WEB_REDIS_URL"


class AlreadyRunning(Exception):
    """Another process runs this instance's servers."""


def database_url(home: Home) -> str:
    return os.environ.get(DATABASE_URL) or Postgres(home.folder("postgres")).url()


def sandbox_url(home: Home) -> str:
    """The sandbox's URL, or empty. An external database server is for the app's data alone, so it is never used."""
    embedded = "" if os.environ.get(DATABASE_URL) else Postgres(home.folder("postgres")).superuser_url
    return os.environ.get("SESHAT_WEB_SANDBOX_URL") or embedded


def redis_url(home: Home) -> str:
    return os.environ.get(REDIS_URL) or Valkey(home.folder("valkey")).url


@contextmanager
def running(home: Home, **postgres_settings: str) -> Iterator[Supervisor]:
    """Runs the private servers that are needed. Whatever else the supervisor starts stops before they do."""
    with (home.folder("run") / "lock").open("w") as lock, ExitStack() as stack:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlreadyRunning from None
        supervisor = stack.enter_context(Supervisor(home.folder("run")))
        if not os.environ.get(DATABASE_URL):
            postgres = Postgres(home.folder("postgres"))
            supervisor.start(stack.enter_context(postgres.program(**postgres_settings)))
            postgres.create_database()
        if not os.environ.get(REDIS_URL):
            supervisor.start(Valkey(home.folder("valkey")).program())
        yield supervisor
