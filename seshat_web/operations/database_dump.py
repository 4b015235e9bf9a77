"""Dumps and loads the database as CSV files, with the list of applied migrations.

Unlike `pg_dump` this needs no program of the server's version, and a later release can read it: it builds the
schema as it was, loads the rows and migrates forward.
"""

from pathlib import Path

from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from psycopg import sql

from seshat_engine.errors import InputError

_LEFT_OUT = {"django_migrations", "django_session"}
_CHUNK = 1 << 20


def dump(folder: Path) -> list[tuple[str, str]]:
    """Writes every table as of one instant, and returns the migrations that had been applied."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        for table in set(connection.introspection.table_names()) - _LEFT_OUT:
            statement = sql.SQL("COPY {} TO STDOUT (FORMAT csv, HEADER)").format(sql.Identifier(table))
            with (folder / f"{table}.csv").open("wb") as file, cursor.copy(statement) as rows:
                file.writelines(rows)
        return sorted(MigrationExecutor(connection).recorder.applied_migrations())


def check_loadable(migrations: list[tuple[str, str]]) -> None:
    if connection.introspection.table_names():
        raise InputError("The database is not empty. Restore into a new one, so that nothing is overwritten.")
    if set(migrations) - set(MigrationExecutor(connection).loader.disk_migrations):
        raise InputError("This backup comes from a later version of Seshat Web. Upgrade first.")


def load(folder: Path, migrations: list[tuple[str, str]]) -> None:
    with transaction.atomic():  # the schema too, so that a failure leaves the database empty
        executor = MigrationExecutor(connection)
        everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        executor.migrate([], plan=[step for step in everything if (step[0].app_label, step[0].name) in migrations])
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # tables refer to each other, so no order would do
        for path in folder.glob("*.csv"):
            _load_table(path)
    call_command("migrate", interactive=False, verbosity=0)


def _load_table(path: Path) -> None:
    table = sql.Identifier(path.stem)
    with path.open("rb") as file, connection.cursor() as cursor:
        columns = sql.SQL(", ").join(
            sql.Identifier(name.strip('"')) for name in file.readline().decode().strip().split(",")
        )
        with cursor.copy(sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(table, columns)) as rows:
            while chunk := file.read(_CHUNK):
                rows.write(chunk)
        for sequence in connection.introspection.get_sequences(cursor, path.stem):
            name, column = sql.Literal(sequence["name"]), sql.Identifier(sequence["column"])
            cursor.execute(sql.SQL("SELECT setval({}, max({})) FROM {}").format(name, column, table).as_string())
