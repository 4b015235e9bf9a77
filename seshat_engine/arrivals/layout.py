"""Columns that have gone or come, and data with no rows."""

from collections.abc import Iterator

import numpy as np

from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, count
from seshat_engine.arrivals.verdict import DataFinding, FindingLevel
from seshat_engine.dryrun.vectors import Mask
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import SourceMap
from seshat_engine.plurals import counted
from seshat_engine.source import ADDED_COLUMNS


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    after, read = arrival.after, _columns_read(arrival.after.source_map)
    if not after.landed.row_count:
        yield arrival.finding("no_rows", "breaking", "The table has no rows.")
    elif arrival.added_from is not None and not arrival.added.any():
        yield arrival.finding("no_rows", "unusual", "The delivery has no rows.")
    for name in gone_columns(arrival):
        if name in read:
            message = f"{quoted(name)} is gone, and the map reads it. If it has a new name, declare the rename."
            yield arrival.finding("column_gone", "breaking", message, after.survivors, subject=name, columns=[name])
        else:
            message = f"{quoted(name)} is gone. The map drops it, so remove its entry or declare a rename."
            yield arrival.finding("column_gone", "unusual", message, subject=name, columns=[name])
    for name, (files, rows) in absent_from_files(arrival).items():
        place = arrival.name_files(files)
        message = f"{quoted(name)} is not in {place}, so it is blank on {counted(count(rows), 'new row')}."
        message += " If it has a new name, declare the rename." if name in read else " The map does not read it."
        yield arrival.finding(
            "column_gone",
            "breaking" if name in read else "note",
            message,
            rows,
            subject=name,
            columns=[name],
            files=files,
        )
    yield from _new_columns(arrival)


def _columns_read(source_map: SourceMap) -> set[str]:
    """The source columns that the warehouse's SQL names."""
    kept = source_map.model_copy(update={"columns": source_map.kept})
    unpivoted = source_map.unpivot.columns if source_map.unpivot else []
    return {name for rule in rules.all_rules(kept) for name in rule.inputs}.union(unpivoted)


def gone_columns(arrival: Arrival) -> list[str]:
    source_map = arrival.after.source_map
    named = source_map.source_names.difference(source_map.unpivot.makes if source_map.unpivot else ())
    earlier = arrival.before.landed.positions if arrival.before else sorted(named)
    return [name for name in earlier if name in named and name not in arrival.after.landed.positions]


def absent_from_files(arrival: Arrival) -> dict[str, tuple[list[str], Mask]]:
    """The columns that new files lack and that the latest held files had, with those files and their new rows."""
    after, absent = arrival.after, {}
    files = zip(after.landed.info.parts, after.files, strict=True)
    new = [(part, rows) for part, (_, rows) in files if part.absent_columns and arrival.added[rows].any()]
    lacked = _lacked_lately(arrival.before, len(after.files))
    for name in dict.fromkeys(name for part, _ in new for name in part.absent_columns):
        if name in after.source_map.source_names and name not in lacked:
            mask = np.zeros(after.row_count, np.bool_)
            for rows in (rows for part, rows in new if name in part.absent_columns):
                mask[rows] = arrival.added[rows]
            absent[name] = [part.name for part, _ in new if name in part.absent_columns], mask
    return absent


def _lacked_lately(before: MappedData | None, files: int) -> set[str]:
    """What one of the last held files lacked. As many count as have now come."""
    parts = before.landed.info.parts if before else []
    return {name for part in parts[-max(files - len(parts), 1) :] for name in part.absent_columns}


def _new_columns(arrival: Arrival) -> Iterator[DataFinding]:
    source_map = arrival.after.source_map
    known = source_map.source_names.difference(source_map.unpivot.makes if source_map.unpivot else ())
    known.update(arrival.before.landed.positions if arrival.before else ())
    new = [name for name in arrival.after.landed.positions if name not in known]
    if source_map.unpivot and (headers := len(set(new).difference(ADDED_COLUMNS))):
        # Beside an unpivot a column's name may be a value.
        message = f"The table has {counted(headers, 'new column')}, which the map may need to unpivot."
        yield arrival.finding("column_new", "breaking", message)
        return
    for name in new:
        message = f"{quoted(name)} is new, and does not reach silver. Keep it or drop it in the map."
        level: FindingLevel = "note" if name in ADDED_COLUMNS else "unusual"
        yield arrival.finding("column_new", level, message, subject=name, columns=[name])
