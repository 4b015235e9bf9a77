"""The arguments that name a source, shared by `profile`, `recommend` and `dry-run`."""

import argparse
from pathlib import Path

from seshat_engine.errors import InputError
from seshat_engine.source import DELIVERY_COLUMN, FILE_COLUMN, Source

_FILE_OPTIONS = ("sheet", "encoding", "separator", "quote", "header_row", "keep_footer", "set_aside_ragged")
_LAYOUT_OPTIONS = ("header_rows", "group_column", "fill_down", "fill_merged", "keep_lines", "set_aside_lines")
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "none": ""}


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="several files fold into one table")
    table = parser.add_argument_group("a PostgreSQL table, in place of files")
    table.add_argument("--dsn", metavar="URL", help="postgresql://user@host/database")
    table.add_argument("--table", metavar="SCHEMA.TABLE")
    files = parser.add_argument_group("corrections to what is detected in files")
    files.add_argument("--sheet", metavar="NAME", help="a sheet, a file in a zip archive, or a list in a JSON object")
    files.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    files.add_argument("--separator", type=_character, metavar="CHAR", help="one character, `tab` or `frame`")
    files.add_argument("--quote", type=_character, metavar="CHAR", help="one character, or `none`")
    files.add_argument("--header-row", type=int, metavar="N", help="the header's line, from 1; 0 if there is none")
    files.add_argument("--keep-footer", action="store_true", default=None, help="read closing totals and notes as rows")
    files.add_argument(
        "--set-aside-ragged", action="store_true", default=None, help="leave out rows that have too many fields"
    )
    files.add_argument("--header-rows", type=int, metavar="N", help="how many rows the header has")
    files.add_argument("--group-column", action="store_true", default=None, help="make group headings a column")
    files.add_argument("--fill-down", action="append", metavar="COLUMN", help="give its blank cells the value above")
    files.add_argument(
        "--fill-merged", action="store_true", default=None, help="give a merged cell's value to each of its rows"
    )
    for flag, what in (("--keep-lines", "read these lines as rows"), ("--set-aside-lines", "leave these lines out")):
        files.add_argument(flag, type=_lines, action="extend", metavar="LINES", help=f"{what}, such as 4,7-9")
    files.add_argument(
        "--file-column", action="store_true", help=f"add the column '{FILE_COLUMN}', with each row's file name"
    )
    files.add_argument(
        "--delivery-column", action="store_true", help=f"add the column '{DELIVERY_COLUMN}'; all rows are delivery 1"
    )


def open_source(options: argparse.Namespace) -> Source:
    names = (*_FILE_OPTIONS, *_LAYOUT_OPTIONS)
    corrections = {name: value for name in names if (value := getattr(options, name)) is not None}
    asked = {"file_column": FILE_COLUMN, "delivery_column": DELIVERY_COLUMN}
    added = {flag: name for flag, name in asked.items() if getattr(options, flag)}
    if options.files and not (options.dsn or options.table):
        from seshat_engine.readers.files import FileSource
        from seshat_engine.readers.inputs import InputFile, ReadOptions

        read_options = ReadOptions(**corrections)
        read_options.check_lines(len(options.files))
        return FileSource([(InputFile.at(path), read_options) for path in options.files], added=list(added.values()))
    if options.files or not (options.dsn and options.table):
        raise InputError("Name one source: either FILE, or --dsn URL together with --table SCHEMA.TABLE.")
    if for_files := [*corrections, *added]:
        raise InputError(f"--{for_files[0].replace('_', '-')} applies to files, not to a table.")
    from seshat_engine.readers.catalog import split_table_name
    from seshat_engine.readers.postgres import PostgresSource

    return PostgresSource(options.dsn, *split_table_name(options.table))


def source_name(options: argparse.Namespace) -> str:
    """What the app names a table after: its first file, or its name without the schema."""
    from seshat_engine.readers.catalog import split_table_name

    if options.files:
        return file_stem(options.files[0])
    return split_table_name(options.table)[1]


def file_stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _lines(text: str) -> list[int]:
    from seshat_engine.readers.inputs import parse_lines

    try:
        return parse_lines(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _character(text: str) -> str:
    return _SPELLED_OUT.get(text.lower(), text)
