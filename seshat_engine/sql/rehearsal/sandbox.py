"""A database that lasts for one run, and a role that can reach nothing else.

PostgreSQL quotes rows in its errors, so none of its messages is passed on, and its log is off for that database.
"""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

import psycopg
from psycopg import errors
from psycopg.conninfo import make_conninfo

from seshat_engine import limits
from seshat_engine.errors import ConnectionLost, InputError
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.connection import Session, connection_failure, connection_string
from seshat_engine.readers.interrupts import interruptible
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import HASH_KEY, SqlDialect
from seshat_engine.sql.landing import bronze_csv
from seshat_engine.sql.quoting import ident, idents

_PREFIX = "seshat_sandbox_"
_SERVER = "The sandbox's server"
_SETTINGS = {
    "log_min_messages": "panic",
    "log_min_error_statement": "panic",
    "log_statement": "none",
    "log_min_duration_statement": "-1",
    "statement_timeout": "0",
    "synchronous_commit": "off",
    "jit": "off",  # compiling a check's many aggregates takes longer than running them
    "work_mem": "64MB",
    "TimeZone": "UTC",
    "DateStyle": "ISO",
}
_FAILURE_KINDS = {"23505": "repeated_key", "23502": "missing_value"}  # by SQLSTATE
# Finds the roles of dead runs. A live run's admin session has the role's name as its application_name throughout.
_LEFT_BEHIND = f"""
    SELECT rolname FROM pg_roles
    WHERE rolname ~ '^{_PREFIX}[0-9a-f]{{24}}$' AND rolname NOT IN (SELECT application_name FROM pg_stat_activity
        WHERE application_name IS NOT NULL)"""


@dataclass(frozen=True)
class DraftFailure:
    """Why a draft stopped, in words that hold no value from a row."""

    kind: str  # repeated_key, missing_value or misfit
    message: str


class Sandbox:
    def __init__(self, session: Session) -> None:
        self.session, self.version = session, _version(session)

    def set_hash_key(self, hash_key: str) -> None:
        self.session.execute("SELECT set_config(%s, %s, false)", [HASH_KEY, hash_key])

    def load_bronze(
        self, blueprint: Blueprint, snapshot: SnapshotFile, progress: Progress, *, may_be_newer: bool = False
    ) -> None:
        pieces = bronze_csv(blueprint, snapshot, stand_ins=True, may_be_newer=may_be_newer)
        self.make_bronze(blueprint)
        with self.refilling(blueprint, "(FORMAT csv, HEADER)") as copy:
            for piece in pieces:
                progress.report("Loading the snapshot")
                copy.write(piece)

    def make_bronze(self, blueprint: Blueprint, hash_key: str = "") -> None:
        columns = ", ".join(f"{ident(name)} text" for name in blueprint.bronze.columns)
        self.session.execute(f"CREATE SCHEMA IF NOT EXISTS {ident(blueprint.bronze.schema)}")
        self.session.execute(f"CREATE UNLOGGED TABLE {SqlDialect().table(blueprint.bronze)} ({columns})")
        if hash_key:
            self.set_hash_key(hash_key)

    @contextmanager
    def refilling(self, blueprint: Blueprint, options: str = "") -> Iterator[psycopg.Copy]:
        table = SqlDialect().table(blueprint.bronze)
        self.session.execute(f"TRUNCATE {table}")
        with self.session.cursor().copy(
            f"COPY {table} ({idents(blueprint.bronze.columns)}) FROM STDIN {options}"
        ) as copy:
            yield copy

    def run(self, scripts: Iterable[str]) -> DraftFailure | None:
        try:
            for script in scripts:
                self.session.execute(script)
        except (errors.RaiseException, psycopg.IntegrityError, psycopg.DataError) as error:
            self.session.execute("ROLLBACK")
            return _draft_failure(error)
        return None

    def row(self, query: str) -> tuple[object, ...]:
        return self.session.execute(query).fetchone() or ()


@contextmanager
def sandbox(url: str, progress: Progress = SILENT) -> Iterator[Sandbox]:
    role = _PREFIX + secrets.token_hex(12)
    with _admin_session(url, role) as admin:
        with suppress(InputError):  # one frozen process of the server holds up every drop, but not a run
            sweep(url)
        try:
            with interruptible(admin, _SERVER, limits.QUERY_SECONDS, progress):
                session = _create_and_connect(admin, url, role)
            with closing(session), interruptible(session, _SERVER, limits.QUERY_SECONDS, progress):
                yield Sandbox(session)
        finally:
            with suppress(psycopg.OperationalError, InputError):  # a later sweep drops it
                _drop(admin, role)


def sweep(url: str) -> int:
    """Drops the databases and roles that killed runs left behind, and returns how many."""
    with _admin_session(url) as admin:
        with interruptible(admin, _SERVER, limits.CATALOG_SECONDS):
            left = admin.execute(_LEFT_BEHIND).fetchall()
        for (role,) in left:
            with suppress(errors.InternalError_, errors.UndefinedObject):  # another run is dropping it too
                _drop(admin, role)
        return len(left)


def sandbox_version(url: str) -> str:
    with _admin_session(url) as admin:
        return _version(admin)


@contextmanager
def _admin_session(url: str, role: str = "seshat-web") -> Iterator[Session]:
    with closing(_connect(url, application_name=role)) as admin:
        try:
            yield admin
        except psycopg.Error as error:
            raise _sandbox_error(error) from None


def _connect(url: str, **parameters: str) -> Session:
    address = make_conninfo(connection_string(url), **parameters)
    try:
        return psycopg.connect(address, autocommit=True, prepare_threshold=None)
    except psycopg.Error as error:
        raise connection_failure(address, str(error)) from None


def _create_and_connect(admin: Session, url: str, role: str) -> Session:
    password = secrets.token_hex(24)
    verifier = admin.pgconn.encrypt_password(password.encode(), role.encode()).decode()
    admin.execute(f"CREATE ROLE {role} LOGIN CONNECTION LIMIT 1 PASSWORD '{verifier}'")
    admin.execute(f"CREATE DATABASE {role} OWNER {role} TEMPLATE template0 ENCODING 'UTF8' LC_COLLATE 'C' LC_CTYPE 'C'")
    admin.execute(f"REVOKE ALL ON DATABASE {role} FROM PUBLIC")
    for setting, value in _SETTINGS.items():
        admin.execute(f"ALTER ROLE {role} SET {setting} = '{value}'")
    session = _connect(url, user=role, password=password, dbname=role, options="")
    # A role that can log in could connect to any public database, so this session is its only one.
    admin.execute(f"ALTER ROLE {role} NOLOGIN")
    return session


def _drop(admin: Session, role: str) -> None:
    with interruptible(admin, _SERVER, limits.CATALOG_SECONDS):
        admin.execute(f"DROP DATABASE IF EXISTS {role} WITH (FORCE)")
        admin.execute(f"DROP ROLE IF EXISTS {role}")


def _version(session: Session) -> str:
    return (session.info.parameter_status("server_version") or "").partition(" ")[0]


def _draft_failure(error: psycopg.Error) -> DraftFailure:
    kind = _FAILURE_KINDS.get(error.sqlstate or "", "misfit")
    if error.diag.source_function == "exec_stmt_raise":  # the draft's own message, which quotes no row
        return DraftFailure(kind, error.diag.message_primary or "")
    return DraftFailure(kind, f"PostgreSQL refused a value ({type(error).__name__}).")


def _sandbox_error(error: psycopg.Error) -> InputError:
    state = error.sqlstate or "08"
    if isinstance(error, errors.InsufficientPrivilege):
        return InputError(
            "The sandbox's role must be able to make databases and roles, and to switch off their logging. "
            "Give SESHAT_WEB_SANDBOX_URL a superuser on a server that holds nothing else."
        )
    if isinstance(error, errors.DiskFull):
        return InputError("The sandbox's server has no room for the snapshot. Free some space, then try again.")
    if state[:2] in ("08", "53", "57"):
        return ConnectionLost("The sandbox's server broke off. Try again.")
    return InputError(
        f"The sandbox could not run the drafts: {type(error).__name__}, SQLSTATE {state}. "
        "It needs PostgreSQL 14 or later, with pgcrypto if the map hashes a column."
    )
