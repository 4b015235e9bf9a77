"""A PostgreSQL table as text, streamed from one read-only transaction."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property

import adbc_driver_manager as adbc
import adbc_driver_postgresql
import pyarrow as pa
from adbc_driver_manager._reader import AdbcRecordBatchReader
from psycopg import sql

from apps.engine import limits
from apps.engine.errors import Cancelled
from apps.engine.progress import Progress
from apps.engine.readers.batching import even_batches
from apps.engine.readers.catalog import Relation, check_connection, describe_table, list_tables, split_table_name
from apps.engine.readers.connection import connection_failure, connection_string, opening_statements, query_failure
from apps.engine.source import SourceColumn, SourceInfo

__all__ = ["PostgresSource", "check_connection", "list_tables", "split_table_name"]

_POLL_SECONDS = 0.2
# Equal values must land as equal text, since distinct values are counted on the text.
_AS_TEXT = {
    "money": "{}::numeric::text",  # its own text depends on the server's locale
    "real": "({} + '0')::text",  # adding zero turns -0 into 0
    "double precision": "({} + '0')::text",
}
_FREE_SCALE = "pg_catalog.trim_scale({})::text"  # 1.50 becomes 1.5


class PostgresSource:
    def __init__(self, dsn: str, schema: str, table: str) -> None:
        self._dsn, self._schema, self._table = dsn, schema, table

    @property
    def info(self) -> SourceInfo:
        """Known from the catalog, so it can be asked for without reading any row."""
        relation = self._relation
        hidden = [column.name for column in relation.columns if not column.readable]
        return SourceInfo(
            label=_label(relation),
            kind="db-table",
            columns=relation.columns,
            notices=[f"The role may not read these columns: {', '.join(hidden)}."] if hidden else [],
            warnings=relation.warnings,
        )

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        label = self.info.label
        done, estimate = 0, self._relation.estimated_rows
        limits.COLUMNS.check(len(self._relation.columns), label)
        limits.ROWS.check((estimate or 0) // 2, label)  # an estimate refuses only what is far over
        with (
            _connected(self._dsn) as connection,
            closing(_fetch(connection, _select(self._relation), label)) as pieces,
            closing(_ahead(even_batches(pieces, label), connection)) as batches,
        ):
            for batch in batches:
                done += 0 if batch is None else batch.num_rows
                progress.report("Reading rows", done, max(estimate, done) if estimate else None)
                if progress.is_cancelled:
                    raise Cancelled
                if batch is not None:
                    yield batch

    @cached_property
    def _relation(self) -> Relation:
        return describe_table(self._dsn, self._schema, self._table)


def _label(relation: Relation) -> str:
    """The drafts split it again, so a schema with a dot in its name is quoted."""
    is_plain = not set(relation.schema) & set('."')
    return f"{relation.schema if is_plain else sql.Identifier(relation.schema).as_string()}.{relation.name}"


def _select(relation: Relation) -> str:
    def as_text(column: SourceColumn) -> sql.Composable:
        if not column.readable:
            return sql.SQL("NULL::text")
        template = _FREE_SCALE if column.name in relation.free_scale else _AS_TEXT.get(column.landed_type, "{}::text")
        return sql.SQL(template).format(sql.Identifier(column.name))

    columns = sql.SQL(", ").join(
        as_text(column) + sql.SQL(" AS ") + sql.Identifier(str(position))
        for position, column in enumerate(relation.columns)
    )
    return sql.SQL("SELECT {} FROM {}").format(columns, sql.Identifier(relation.schema, relation.name)).as_string()


@contextmanager
def _connected(dsn: str) -> Iterator[adbc.AdbcConnection]:
    with ExitStack() as stack:
        try:
            database = stack.enter_context(adbc_driver_postgresql.connect(connection_string(dsn)))
            connection = stack.enter_context(adbc.AdbcConnection(database))
        except adbc.Error as error:
            raise connection_failure(dsn, str(error)) from None
        yield connection


def _fetch(connection: adbc.AdbcConnection, query: str, label: str) -> Generator[pa.RecordBatch, None, None]:
    try:
        with adbc.AdbcStatement(connection) as statement:
            for opening in opening_statements():
                statement.set_sql_query(opening)
                statement.execute_update()
            statement.set_sql_query(query)
            stream, _ = statement.execute_query()
            # The driver's own reader keeps the SQLSTATE of an error that comes after the first row.
            with closing(AdbcRecordBatchReader._import_from_c(stream.address)) as reader:
                yield from reader
    except (adbc.Error, pa.ArrowException, OSError) as error:
        raise query_failure(getattr(error, "sqlstate", None), label) from None


def _ahead(
    batches: Iterator[pa.RecordBatch], connection: adbc.AdbcConnection
) -> Generator[pa.RecordBatch | None, None, None]:
    """Fetches on a thread, so the server works while the caller does. None means that it is still waiting."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        try:
            while True:
                if wait([coming], _POLL_SECONDS).not_done:
                    yield None
                elif (batch := coming.result()) is None:
                    return
                else:
                    coming = thread.submit(next, batches, None)
                    yield batch
        finally:
            # A request that arrives between two statements is ignored, so it is repeated.
            while not coming.done():
                with suppress(adbc.Error):
                    connection.cancel()
                wait([coming], _POLL_SECONDS)
