"""A private PostgreSQL cluster that listens on a unix socket only."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg

from seshat_engine.errors import InputError
from seshat_web.embedded import binaries, sockets
from seshat_web.embedded.supervisor import Program

_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",  # the data folder, which only the cluster's owner can enter
    "timezone": "UTC",
    "max_connections": "200",
    # A failed statement and its detail line may hold what a person typed.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


class Postgres:
    def __init__(self, folder: Path, port: int = 5432) -> None:
        self._port = port  # also part of the socket's name
        self._cluster = folder / "cluster"
        self._data = self._cluster / "data"

    def url(self, database: str = "seshat", role: str = "seshat") -> str:
        folder = quote(str(sockets.short_path(self._data)), safe="")
        return f"postgresql://{role}@{folder}:{self._port}/{database}"

    @property
    def superuser_url(self) -> str:
        return self.url("postgres", "postgres")

    def is_ready(self) -> bool:
        try:
            psycopg.connect(self.superuser_url, connect_timeout=3).close()
        except psycopg.OperationalError:
            return False
        return True

    @contextmanager
    def program(self, **settings: str) -> Iterator[Program]:
        """Yields the server's program, to be run inside this block. Creates the cluster if there is none."""
        version = self._data / "PG_VERSION"
        folder = binaries.postgres_folder(int(version.read_text()) if version.exists() else None)
        with self._as_owner() as (cluster, popen):
            if not version.exists():
                self._initialize(folder / "initdb", cluster, popen)
            options = [f"--{name}={value}" for name, value in (_SETTINGS | settings).items()]
            command = [str(folder / "postgres"), "-D", f"{cluster}/data", "-p", str(self._port), *options]
            yield Program("postgres", command, self.is_ready, signal.SIGINT, popen)

    def create_database(self) -> None:
        with psycopg.connect(self.superuser_url, autocommit=True) as connection:
            if not connection.execute("SELECT FROM pg_roles WHERE rolname = 'seshat'").rowcount:
                connection.execute("CREATE ROLE seshat LOGIN")
            if not connection.execute("SELECT FROM pg_database WHERE datname = 'seshat'").rowcount:
                connection.execute("CREATE DATABASE seshat OWNER seshat")
            # Rehearsals run in this cluster too, under roles that must reach nothing but their own database.
            connection.execute("REVOKE ALL ON DATABASE seshat, postgres, template1 FROM PUBLIC")

    @contextmanager
    def _as_owner(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The cluster's path as its owner sees it, and how to start a process as that owner."""
        self._cluster.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() != 0:
            yield str(self._cluster), {}
            return
        if sys.platform != "linux":
            raise InputError("PostgreSQL does not run as root. Start Seshat Web as an ordinary user.")
        # PostgreSQL refuses root, so `nobody` runs it. It gets the folder as an open descriptor, so no folder above has
        # to be opened up to other users.
        owner = pwd.getpwnam("nobody")
        os.chown(self._cluster, owner.pw_uid, owner.pw_gid)
        descriptor = os.open(self._cluster, os.O_RDONLY | os.O_DIRECTORY)
        identity = {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}
        try:
            yield f"/proc/self/fd/{descriptor}", identity | {"pass_fds": [descriptor], "cwd": "/"}
        finally:
            os.close(descriptor)

    def _initialize(self, initdb: Path, cluster: str, popen: dict[str, Any]) -> None:
        # Made under another name, so an interrupted first run leaves nothing that looks like data.
        shutil.rmtree(self._cluster / "new", ignore_errors=True)
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        done = subprocess.run([initdb, "-D", f"{cluster}/new", *options], capture_output=True, text=True, **popen)
        if done.returncode:
            raise InputError(f"Could not create the database in {self._cluster}: {done.stderr.strip()}")
        (self._cluster / "new").rename(self._data)
