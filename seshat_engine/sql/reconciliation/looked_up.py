"""What a reconciliation reads of the tables that a map looks up."""

from collections.abc import Iterator, Mapping

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.plurals import counted, join_names
from seshat_engine.progress import Progress
from seshat_engine.readers.connection import Session
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql import checks, joins
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.checkpoint import find_tables
from seshat_engine.sql.dialects import ReadOnlyDialect
from seshat_engine.sql.drafts import ApprovedRows
from seshat_engine.sql.lookup_counts import lookup_counts
from seshat_engine.sql.reconciliation import upload
from seshat_engine.sql.reconciliation.model import LookupCount, WarehouseGap
from seshat_engine.sql.silver import silver_query


class KeylessDialect(ReadOnlyDialect):
    """Seshat Web has no hashing key, so it cannot meet another table's hashes with its own.

    Where a map does that, such a table is read from its bronze, and the texts meet as they are before hashing.
    """

    def __init__(self, blueprint: Blueprint, others: Mapping[str, ApprovedRows]) -> None:
        super().__init__()
        meets_hashes = any(isinstance(part, rules.Hashed) for part in rules.parts_of(blueprint.plan.lookups))
        self._others = {table: one.drafts.blueprint for table, one in others.items() if meets_hashes}

    def table(self, table: WarehouseTable) -> str:
        other = self._others.get(table.owner) if table.role == "silver" else None
        if other and any(name in table.columns for name in self.unhashed(other)):
            return f"({silver_query(other, self, hashes=False)})"
        return super().table(table)

    def unhashed(self, blueprint: Blueprint) -> list[str]:
        """The columns that hold a hash in silver, or follow from one, and here do not."""
        return [one.name for one in blueprint.plan.columns if one.is_hashed or self._takes_a_hash(one.rule)]

    def _takes_a_hash(self, rule: rules.PlannedRule) -> bool:
        if not isinstance(rule, rules.Taken):
            return any(map(self._takes_a_hash, rule.children))
        return rule.match.table in self._others and rule.column in self.unhashed(self._others[rule.match.table])


def require_single_matches(session: Session, blueprint: Blueprint) -> None:
    for match in blueprint.matches.values():
        table = blueprint.looked_up[match.table]
        [(keys,)] = session.execute(checks.counted(joins.repeated_matches(match, ReadOnlyDialect().table(table))))
        if keys:
            raise InputError(
                f"{table.label} repeats {counted(keys, 'value')} of {join_names(match.their_key)}, so its rows cannot "
                f"be looked up. Mend the source of {match.table} and deploy it, then reconcile."
            )


def count_matches(session: Session, blueprint: Blueprint, dialect: KeylessDialect) -> list[LookupCount]:
    if not blueprint.matches:
        return []
    [counts] = session.execute(lookup_counts(blueprint, dialect, hashes=False))
    return [
        LookupCount(
            id=approved.id,
            table=blueprint.looked_up[approved.table].label,
            matched=counts[2 * place],
            unmatched=counts[2 * place + 1],
            approved_matched=approved.matched,
            approved_unmatched=approved.unmatched,
        )
        for place, approved in enumerate(blueprint.outcome.lookups)
    ]


def blocked_rows(blueprint: Blueprint, counts: list[LookupCount]) -> Iterator[WarehouseGap]:
    for lookup, count in zip(blueprint.plan.lookups, counts, strict=True):
        if lookup.unmatched == "block" and count.unmatched:
            message = f"Lookup {count.id} finds no match in {count.table} for {counted(count.unmatched)}."
            yield WarehouseGap(check="lookups", message=message)


def other_tables_gaps(
    session: Session, others: Mapping[str, ApprovedRows], newest: Mapping[str, SnapshotFile], progress: Progress
) -> Iterator[WarehouseGap]:
    """Silver may agree with a table that is itself out of date or half loaded."""
    for table_id, other in others.items():
        dialect = KeylessDialect(other.drafts.blueprint, others)
        if fault := _fault(session, other, newest.get(table_id), dialect, progress):
            yield WarehouseGap(check="lookups", message=f"{table_id} is looked up. {fault}")


def _fault(
    session: Session, other: ApprovedRows, newest: SnapshotFile | None, dialect: KeylessDialect, progress: Progress
) -> str:
    theirs = other.drafts.blueprint
    silver, found = theirs.silver, {table.label: table for table in find_tables(session, theirs)}
    if absent := [one.label for one in (theirs.claimed[0], silver) if one.label not in found]:
        return f"The warehouse has no {absent[0]}."
    if (digest := found[silver.label].digest) not in (None, theirs.digest):
        return f"{silver.label} was built from another digest, {digest}."
    if not theirs.is_upload:
        return ""
    held = upload.compare(upload.read_bronze(session, theirs), theirs, other.snapshot, newest, progress)
    if held.difference:
        return held.difference
    [(rows,)] = session.execute(f"SELECT count(*) FROM {ReadOnlyDialect().table(silver)}")
    due = theirs.outcome.silver_rows
    if held.is_newest:  # the signed dry run did not count these
        [(due,)] = session.execute(checks.counted(silver_query(theirs, dialect, hashes=False)))
    return "" if rows == due else f"{silver.label} has {counted(rows)}, and its upload gives {due:,}."
