"""Reads bronze, silver and gold in one read-only snapshot, and lists every gap. It explains none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from seshat_engine import limits
from seshat_engine.errors import SourceUnavailable
from seshat_engine.maps.outcome import UnpivotEffect
from seshat_engine.plurals import counted, join_names
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.connection import Session, read_only_session
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.checkpoint import ExistingTable
from seshat_engine.sql.dialects import ReadOnlyDialect
from seshat_engine.sql.drafts import ApprovedRows
from seshat_engine.sql.reconciliation import looked_up, queries, upload
from seshat_engine.sql.reconciliation.deployed import deployed_tables
from seshat_engine.sql.reconciliation.gaps import widening_gaps, window_gaps
from seshat_engine.sql.reconciliation.model import (
    ALL_ROWS,
    NO_DATE,
    AmountTolerance,
    Differences,
    FaultCount,
    LayerTotals,
    ReconciliationResult,
    WarehouseGap,
    Window,
)

# Finds tables emptied or made again after the snapshot began. They read as empty, and its catalog has their old file.
_REBUILT = """
    SELECT FROM unnest(%s::text[]) AS label
    WHERE NOT EXISTS (
        SELECT FROM pg_catalog.pg_class
        WHERE oid = pg_catalog.to_regclass(label)
            AND relfilenode = coalesce(pg_catalog.pg_relation_filenode(oid), 0))"""
_NOTHING = (Decimal(0), Decimal(0), Decimal(0))


@dataclass(frozen=True)
class _Comparison:
    """One month of a table, compared with the table that it is made from."""

    read: int = 0
    rejected: int = 0
    expected: int = 0
    actual: int = 0
    differences: Differences = field(default_factory=Differences)
    amounts: dict[str, tuple[Decimal, ...]] = field(default_factory=dict)  # expected, actual, and their difference


def reconcile(
    dsn: str,
    blueprint: Blueprint,
    tolerance: AmountTolerance,
    progress: Progress = SILENT,
    *,
    snapshot: SnapshotFile | None = None,
    widest: Decimal | None = None,
    others: Mapping[str, ApprovedRows] | None = None,
    newest: Mapping[str, SnapshotFile] | None = None,
) -> ReconciliationResult:
    """An upload cannot match without its approved `snapshot`. A tolerance above `widest` is asked for, not applied.

    `others` has every table that the map reaches, as it is approved today. `newest` has the rows of each upload, this
    one included, that has had others since its approval. Its bronze may hold either.
    """
    in_force, others, newest = tolerance.at_most(widest), others or {}, newest or {}
    dialect = looked_up.KeylessDialect(blueprint, others)
    tables = [table.label for table in (blueprint.bronze, blueprint.silver, *blueprint.gold)]
    with read_only_session(dsn, f"{tables[0]} or a table built from it", limits.QUERY_SECONDS, progress) as session:
        [(read_at, _)] = session.execute("SELECT now(), pg_catalog.set_config('jit', 'off', true)")
        built = deployed_tables(session, blueprint)
        looked_up.require_single_matches(session, blueprint)
        others_gaps = list(looked_up.other_tables_gaps(session, others, newest, progress))
        progress.report("Comparing bronze with silver")
        lookups = looked_up.count_matches(session, blueprint, dialect)
        loaded = upload.read_bronze(session, blueprint) if blueprint.is_upload else None
        silver = _compare(session, blueprint, queries.source_with_silver(blueprint, dialect))
        unpivoted = _unpivot_effect(session, blueprint, sum(one.read for one in silver.values()))
        progress.report("Comparing silver with gold")
        fact = blueprint.fact
        gold = _compare(session, blueprint, queries.silver_with_gold(blueprint, fact)) if fact else {}
        counts = []
        for check, label, query in queries.whole_tables(blueprint):
            progress.report("Checking keys, dimensions and the calendar")
            [(found,)] = session.execute(query)
            counts.append(FaultCount(check=check, label=label, found=found))
        if session.execute(_REBUILT, [[table.label for table in built]]).rowcount:
            raise SourceUnavailable("The tables were built again while they were being read. Try again.")

    windows = [
        _window(blueprint, label, silver.get(label, _Comparison()), gold.get(label, _Comparison()))
        for label in sorted(silver.keys() | gold.keys())
    ]
    gaps = widening_gaps(windows, in_force, tolerance)
    held = upload.compare(loaded, blueprint, snapshot, newest.get(blueprint.table_id), progress) if loaded else None
    if held and held.difference:
        gaps.append(WarehouseGap(check="upload", message=held.difference))
    gaps += [*_digest_gaps(blueprint, built), *others_gaps, *looked_up.blocked_rows(blueprint, lookups)]
    gaps += window_gaps(windows, in_force)
    gaps += [
        WarehouseGap(check=count.check, message=f"{count.label}: {count.found:,}.") for count in counts if count.found
    ]
    source_rows = unpivoted.source_rows if unpivoted else sum(one.source for one in windows)
    return ReconciliationResult(
        table_id=blueprint.table_id,
        revision=blueprint.revision,
        digest=blueprint.digest,
        tolerance=in_force,
        read_at=read_at,
        tables=tables,
        windows=windows,
        counts=counts,
        gaps=gaps,
        limits=list(_limits(blueprint, source_rows, dialect)),
        upload_rows=held.rows if held else None,
        newer_upload=newest[blueprint.table_id].fingerprint if held and held.is_newest else "",
        unpivot=unpivoted,
        lookups=lookups,
        looked_up=blueprint.options.looked_up,
    )


def _unpivot_effect(session: Session, blueprint: Blueprint, made: int) -> UnpivotEffect | None:
    if (unpivot := blueprint.source_map.unpivot) is None:
        return None
    [(rows,)] = session.execute(f"SELECT count(*) FROM {ReadOnlyDialect().table(blueprint.bronze)}")
    return UnpivotEffect.of(source_rows=rows, columns=len(unpivot.columns), rows=made)


def _compare(session: Session, blueprint: Blueprint, query: str) -> dict[str, _Comparison]:
    undated = NO_DATE if blueprint.plan.fact_date else ALL_ROWS
    return {
        month or undated: _Comparison(
            read,
            rejected,
            expected,
            actual,
            Differences(missing=missing, unexpected=unexpected, changed=changed),
            {measure: tuple(amounts[3 * at : 3 * at + 3]) for at, measure in enumerate(blueprint.measures)},
        )
        for month, read, rejected, expected, actual, missing, unexpected, changed, *amounts in session.execute(query)
    }


def _window(blueprint: Blueprint, label: str, silver: _Comparison, gold: _Comparison) -> Window:
    totals = {}
    for measure in blueprint.measures:
        expected, in_silver, to_silver = silver.amounts.get(measure, _NOTHING)
        _, in_gold, to_gold = gold.amounts.get(measure, _NOTHING)
        totals[measure] = LayerTotals(source=expected, silver=in_silver, gold=in_gold, difference=to_silver + to_gold)
    return Window(
        label=label,
        source=silver.read,
        accepted=silver.expected,
        rejected=silver.rejected,
        silver=silver.actual,
        gold=gold.actual if blueprint.fact else None,
        in_silver=silver.differences,
        in_gold=gold.differences,
        totals=totals,
    )


def _digest_gaps(blueprint: Blueprint, built: list[ExistingTable]) -> Iterator[WarehouseGap]:
    """Reports tables built from another digest. One with no digest may be built by other means; its rows decide."""
    own = {table.label for table in blueprint.targets if not table.is_joint}
    for table in built:
        if table.label in own and table.digest not in (None, blueprint.digest):
            yield WarehouseGap(check="tables", message=f"{table.label} was built from another digest, {table.digest}.")


def _limits(blueprint: Blueprint, rows: int, dialect: looked_up.KeylessDialect) -> Iterator[str]:
    for name in dialect.unhashed(blueprint):
        yield f"Seshat Web has no hashing key, so {name} is compared with the source only for blanks."
    if tables := list(blueprint.looked_up):
        yield f"What is looked up was not compared row by row with its own source. Reconcile {join_names(tables)} too."
    approved = blueprint.outcome.source_rows
    if not blueprint.is_upload and rows != approved:
        yield (
            f"The source has {counted(rows)}, and had {approved:,} when the map was approved. "
            "Whether it is complete was not checked."
        )
    if blueprint.is_upload and (personal := upload.uncompared_columns(blueprint)):
        yield f"Dropped as personal, and so not compared with the upload: {join_names(personal)}."
