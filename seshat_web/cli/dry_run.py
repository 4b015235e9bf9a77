"""`seshat-web dry-run`: try a map on every row of a source."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.limits import MAX_CHARACTERS, TOO_LARGE
from seshat_engine.maps.loading import load_map
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.reliance import reached_from
from seshat_engine.plurals import counted
from seshat_engine.readers.files import FileSource
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.text import decode_document
from seshat_engine.snapshot import SnapshotFile, temporary_snapshot
from seshat_engine.source import Source
from seshat_web.cli.source import add_source_arguments, open_source
from seshat_web.cli.terminal import printable

_MOST_BYTES = 4 * (MAX_CHARACTERS + 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("map", metavar="MAP", type=Path, help="a source-map.yaml")
    add_source_arguments(parser)
    parser.add_argument(
        "--lookup",
        nargs=2,
        action="append",
        type=Path,
        default=[],
        metavar=("MAP", "FILE"),
        help="a table that the map looks up, directly or not; repeat it for each",
    )
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(options: argparse.Namespace) -> int:
    source_map = load_map(_read(options.map))
    with ExitStack() as snapshots:
        rows = snapshots.enter_context(_snapshot_of(open_source(options)))
        tables = _looked_up(source_map, options.lookup, snapshots)
        outcome = dry_run(
            JoinedRows(rows, {source_map.meta.table_id: OtherTable(rows, source_map)} | tables), source_map
        )
    if options.format == "json":
        print(json.dumps(outcome.to_plain(), indent=2))
    else:
        print("\n".join(map(printable, _report(outcome))))
    return 1 if outcome.blockers else 0


@contextmanager
def _snapshot_of(source: Source, label: str = "") -> Iterator[SnapshotFile]:
    with temporary_snapshot(source) as snapshot:
        for notice in (*snapshot.info.notices, *snapshot.info.warnings):
            print(f"{label}{notice}", file=sys.stderr)
        yield snapshot


def _looked_up(source_map: SourceMap, given: list[list[Path]], snapshots: ExitStack) -> dict[str, OtherTable]:
    maps, files = {source_map.meta.table_id: source_map}, {}
    for map_path, file in given:
        text = _read(map_path)
        try:
            other = load_map(text)
        except InputError as error:
            raise InputError(f"{map_path}: {error}") from None
        if not (table := other.meta.table_id) or table in maps:
            raise InputError(f"{map_path} needs a meta.table_id of its own, since lookups name a table by it.")
        maps[table], files[table] = other, file
    tables = {}
    for table in reached_from(source_map.looks_up, maps):
        if table not in maps:
            raise InputError(f"The table {quoted(table)} is looked up. Give it with --lookup MAP FILE.")
        if table in files:
            source = FileSource([(InputFile.at(files[table]), ReadOptions())])
            tables[table] = OtherTable(snapshots.enter_context(_snapshot_of(source, f"{table}: ")), maps[table])
    return tables


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Could not read the map {path}: {error.strerror}.") from None
    if len(content) > _MOST_BYTES:
        raise InputError(TOO_LARGE)
    try:
        text, warnings = decode_document(content, str(path))
    except InputError as error:
        raise InputError(f"{error} Give the map first, and then the source.") from None
    for warning in warnings:
        print(f"{path}: {warning}", file=sys.stderr)
    return text


def _report(outcome: Outcome) -> Iterator[str]:
    start = f"{outcome.mapped_rows:,} {'unpivoted' if outcome.unpivot else 'source'}"
    sections = {
        "Unpivot": [outcome.unpivot.arithmetic] if outcome.unpivot else [],
        "Rows": [f"{start} - {outcome.dropped_rows:,} dropped = {outcome.silver_rows:,} silver"],
        "Lookups": [
            f"{one.id}: {one.matched:,} matched in {one.table}, {one.unmatched:,} unmatched"
            if one.was_tried
            else f"{one.id}: not tried"
            for one in outcome.lookups
        ],
        "Filters": [
            f"{one.id}: {one.matched:,} matched, {one.only_this:,} by it alone"
            if one.was_tried
            else f"{one.id}: not tried"
            for one in outcome.filters
        ],
        "Key": [_key(outcome)],
        "Totals": [f"{name}: {outcome.sums_before[name]:,f} -> {after:,f}" for name, after in outcome.sums.items()],
        "Flags": [f"{name}: true on {counted(rows)}" for name, rows in outcome.flags.items()],
        "Columns": [
            f"{name}: {', '.join(f'{rows:,} {what}' for what, rows in effect if rows)}"
            for name, effect in outcome.columns.items()
            if any(rows for _, rows in effect)
        ],
        "Star": [
            f"{name}: {counted(effect.members, 'member')}, {counted(effect.unknown_rows)} unknown"
            for name, effect in outcome.dimensions.items()
        ],
        "Calendar": ["{} to {}".format(*outcome.date_span)] if outcome.date_span else [],
    }
    for title, lines in sections.items():
        yield from (f"{'' if number else title:10}{line}" for number, line in enumerate(lines))
    yield ""
    yield f"{counted(len(outcome.blockers), 'blocker')}:" if outcome.blockers else "Nothing blocks this map."
    yield from (f"  step {found.step}, {found.code}: {found.message}" for found in outcome.blockers)


def _key(outcome: Outcome) -> str:
    if outcome.key is None:
        return "not checked"
    if outcome.key.is_unique:
        return "unique after cleaning"
    return f"not unique: {counted(outcome.key.surplus_rows, 'surplus row')}, {outcome.key.missing:,} incomplete"
