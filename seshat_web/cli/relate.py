"""`seshat-web relate`: needs no server and leaves nothing on disk."""

import argparse
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from seshat_engine.errors import InputError
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.relationships.find import find_relationships
from seshat_engine.relationships.model import ProfiledTable
from seshat_engine.relationships.report import as_markdown
from seshat_engine.snapshot import temporary_snapshot
from seshat_engine.source import DeclaredKey, Source
from seshat_web.cli.source import file_stem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="each is a table, named by its stem")
    schema = parser.add_argument_group("a PostgreSQL schema, in place of files")
    schema.add_argument("--dsn", metavar="URL", help="postgresql://user@host/database")
    schema.add_argument("--schema", metavar="NAME")
    parser.add_argument("--format", choices=["markdown", "json"], default="markdown")


def run(options: argparse.Namespace) -> int:
    declared: list[DeclaredKey] = []
    if options.files and not (options.dsn or options.schema):
        sources = file_sources(options.files)
    elif options.dsn and options.schema and not options.files:
        sources, declared = _schema_sources(options.dsn, options.schema)
    else:
        raise InputError("Name the tables: either FILE..., or --dsn URL together with --schema NAME.")
    with ExitStack() as stack:
        tables = profile_tables(sources, stack)
        found = find_relationships(tables, declared=declared)
    for table in tables:
        for line in (*table.snapshot.info.warnings, *table.snapshot.info.notices):
            print(f"{table.name}: {line}", file=sys.stderr)
    if options.format == "json":
        sizes = [{"table": table.name, "rows": table.snapshot.row_count} for table in tables]
        result = {"tables": sizes, "relationships": [one.to_plain() for one in found]}
        print(json.dumps(result, indent=2, ensure_ascii=False))
    else:
        print(as_markdown(tables, found))
    return 0


def file_sources(paths: Sequence[Path]) -> dict[str, Source]:
    from seshat_engine.readers.files import FileSource
    from seshat_engine.readers.inputs import InputFile, ReadOptions

    named: dict[str, Path] = {}
    for path in paths:
        name = file_stem(Path(InputFile.at(path).name))
        with InputFile.at(path).opened():  # so that a mistyped name is refused before any table is read
            pass
        if same := next((other for other in named.values() if other.samefile(path)), None):
            raise InputError(f"{same} is given twice{'' if same == path else f', also as {path}'}. Give it once.")
        if name in named:
            raise InputError(f"{named[name]} and {path} would both be the table {name}. Rename one, or leave it out.")
        named[name] = path
    return {name: FileSource([(InputFile.at(path), ReadOptions())]) for name, path in named.items()}


def profile_tables(sources: Mapping[str, Source], stack: ExitStack) -> list[ProfiledTable]:
    """Their snapshots last until the stack is closed."""
    snapshots = {name: stack.enter_context(temporary_snapshot(source)) for name, source in sources.items()}
    return [ProfiledTable(name, snapshot, profile_snapshot(snapshot)) for name, snapshot in snapshots.items()]


def _schema_sources(dsn: str, schema: str) -> tuple[dict[str, Source], list[DeclaredKey]]:
    from seshat_engine.readers.catalog import declared_keys, schema_tables
    from seshat_engine.readers.postgres import PostgresSource

    entries = schema_tables(dsn, schema)
    for entry in entries:
        if not entry.readable:
            print(f"{entry.name}: It is left out, since it cannot be read. Ask for SELECT on it.", file=sys.stderr)
    sources: dict[str, Source] = {
        entry.name: PostgresSource(dsn, entry.schema_name, entry.name) for entry in entries if entry.readable
    }
    return sources, declared_keys(dsn, entries[0].schema_name)
