"""The arguments that name a source, shared by `profile`, `recommend` and `dry-run`."""

import argparse
from pathlib import Path

from seshat_engine.errors import InputError
from seshat_engine.source import Source

_FILE_OPTIONS = ("sheet", "encoding", "separator", "quote", "header_row", "keep_footer", "set_aside_ragged")
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "none": ""}


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="several files fold into one table")
    table = parser.add_argument_group("a PostgreSQL table, in place of files")
    table.add_argument("--dsn", metavar="URL", help="postgresql://user@host/database")
    table.add_argument("--table", metavar="SCHEMA.TABLE")
    files = parser.add_argument_group("corrections to what is detected in files")
    files.add_argument("--sheet", metavar="NAME")
    files.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    files.add_argument("--separator", type=_character, metavar="CHAR", help="one character, or `tab`")
    files.add_argument("--quote", type=_character, metavar="CHAR", help="one character, or `none`")
    files.add_argument("--header-row", type=int, metavar="N", help="the header's line, from 1; 0 if there is none")
    files.add_argument("--keep-footer", action="store_true", default=None, help="read closing totals and notes as rows")
    files.add_argument(
        "--set-aside-ragged", action="store_true", default=None, help="leave out rows that have too many fields"
    )


def open_source(options: argparse.Namespace) -> Source:
    corrections = {name: value for name in _FILE_OPTIONS if (value := getattr(options, name)) is not None}
    if options.files and not (options.dsn or options.table):
        from seshat_engine.readers.files import FileSource
        from seshat_engine.readers.inputs import InputFile, ReadOptions

        return FileSource([(InputFile.at(path), ReadOptions(**corrections)) for path in options.files])
    if options.files or not (options.dsn and options.table):
        raise InputError("Name one source: either FILE, or --dsn URL together with --table SCHEMA.TABLE.")
    if corrections:
        raise InputError(f"--{next(iter(corrections)).replace('_', '-')} applies to files, not to a table.")
    from seshat_engine.readers.catalog import split_table_name
    from seshat_engine.readers.postgres import PostgresSource

    return PostgresSource(options.dsn, *split_table_name(options.table))


def source_name(options: argparse.Namespace) -> str:
    """What the app names a table after: its first file, or its name without the schema."""
    from seshat_engine.readers.catalog import split_table_name

    return str(options.files[0].stem) if options.files else split_table_name(options.table)[1]


def _character(text: str) -> str:
    return _SPELLED_OUT.get(text.lower(), text)
