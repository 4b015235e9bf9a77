"""Landing the rows that an upload was given after its map was approved."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.maps import rules
from seshat_engine.plurals import counted, join_names
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.landing import bronze_batches
from seshat_engine.sql.quoting import comment, idents

_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def why_not_landed(blueprint: Blueprint, columns: list[str]) -> str:
    """Why rows with these columns cannot go into the bronze table of this approval. Empty if they can."""
    plan, unpivot = blueprint.plan, blueprint.source_map.unpivot
    read = {part.source for part in plan.walk() if isinstance(part, rules.Text)}
    read.update(unpivot.columns if unpivot else ())
    remedy = "Have the map approved on the newest rows."
    if lacking := [name for name in blueprint.landed if name in read and name not in columns]:
        return f"The newest rows lack {join_names(lacking)}, which the approved map reads. {remedy}"
    reads_every_column = unpivot or any(one and one.compares_rows for _, one in plan.filters)
    if reads_every_column and (new := [name for name in columns if name not in blueprint.landed]):
        return f"The newest rows also have {join_names(new)}, and the approved map reads every column. {remedy}"
    return ""


def adding_script(blueprint: Blueprint, snapshot: SnapshotFile, start: int, *, stand_ins: bool) -> Iterator[bytes]:
    """A psql script that holds the rows from position `start` on, and adds them to a bronze that has those before."""
    table = SqlDialect().table(blueprint.bronze)
    about = comment(
        f"Adds {counted(snapshot.row_count - start)} to the {start:,} that {blueprint.bronze.label} has.",
        "Run: psql -f THIS_FILE. It holds the rows themselves, so keep it out of git.",
    )
    opening = f"""\
{about}
\\set ON_ERROR_STOP on
BEGIN;
SET LOCAL client_encoding = 'UTF8';
LOCK {table} IN SHARE ROW EXCLUSIVE MODE;
DO $$ DECLARE held bigint := (SELECT count(*) FROM {table});
BEGIN
    IF held <> {start} THEN
        RAISE EXCEPTION 'Nothing was changed, because bronze has % rows, and these are to follow {start}.', held
            USING HINT = 'They may be there already. If they are not, load all the rows from the Build page.';
    END IF;
END $$;
COPY {table} ({idents(blueprint.landed.values())}) FROM STDIN;
"""
    yield opening.encode()
    for batch in bronze_batches(blueprint, snapshot, stand_ins=stand_ins, may_be_newer=True):
        if start < len(batch):
            yield _copy_lines(batch.slice(start))
        start = max(start - len(batch), 0)
    yield b"\\.\nCOMMIT;\n"


def _copy_lines(rows: pa.RecordBatch) -> bytes:
    """COPY's text format. In CSV, a line `\\.` inside a value would end the rows, and psql would run what follows."""
    cells = []
    for column in rows.columns:
        texts = column.cast(pa.large_string())
        for character, escape in _ESCAPES.items():
            texts = pc.replace_substring(texts, character, escape)
        cells.append(texts.fill_null(r"\N"))
    lines = pc.binary_join_element_wise(*cells, pa.scalar("\t", pa.large_string()))
    return "".join(f"{line}\n" for line in lines.to_pylist()).encode()
