"""Measures the relationships among a set's tables, on their latest snapshots. Nothing here writes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.core.errors import Gone
from apps.sets.masks import MaskGuard
from apps.sets.models import SetRelationship
from apps.sources.models import Connection
from apps.workflow.state import TableState
from seshat_engine.errors import InputError
from seshat_engine.progress import Progress
from seshat_engine.readers.catalog import declared_keys
from seshat_engine.relationships.find import find_relationships
from seshat_engine.relationships.model import ProfiledTable, Relationship, RelationshipEnd
from seshat_engine.relationships.proof import prove
from seshat_engine.source import DeclaredKey


@dataclass(frozen=True)
class ProofResult:
    """A relationship's counts, or why it has none."""

    child: RelationshipEnd
    parent: RelationshipEnd
    measured: Relationship | None = None
    problem: str = ""


def rows_of_member(state: TableState) -> ProfiledTable:
    """Raises `Gone` or `InputError`, with the cause and what mends it."""
    run = state.draft.run if state.is_profiled else None
    if run is None or run.snapshot is None:
        raise InputError(f"{state.table} has no rows yet. Give it data on its source page.")
    if run.snapshot.is_gone:
        fate = "was destroyed" if run.snapshot.is_destroyed else "has expired"
        raise Gone(f"The data of {state.table} {fate}. Give the table new data, or take it out of the set.")
    return ProfiledTable(state.table.pk, run.snapshot.open(), run.counts)


class SetProver:
    def __init__(self, states: Iterable[TableState]) -> None:
        self._states = {state.table.pk: state for state in states}
        self._problems: dict[str, str] = {}
        self.warnings: list[str] = []

    @cached_property
    def _tables(self) -> dict[str, ProfiledTable]:
        tables = {}
        for table_id, state in self._states.items():
            try:
                tables[table_id] = rows_of_member(state)
            except (Gone, InputError) as problem:
                self._problems[table_id] = str(problem)
        return tables

    def find(self, known: Sequence[SetRelationship], progress: Progress) -> list[ProofResult]:
        declared = list(self._declared_keys(known))
        found = find_relationships(list(self._tables.values()), declared=declared, progress=progress)
        results = [(one, self._guarded(one)) for one in found]
        # To list a withheld one would say that its values match. A declared one is no secret.
        return [result for one, result in results if result.measured or one.declared]

    def prove(self, child: RelationshipEnd, parent: RelationshipEnd) -> ProofResult:
        for end in (child, parent):
            if end.table not in self._tables:
                return ProofResult(
                    child, parent, problem=self._problems.get(end.table, f"{end.table} has left the set.")
                )
        try:
            measured = prove(self._tables[child.table], child.columns, self._tables[parent.table], parent.columns)
        except InputError as problem:
            return ProofResult(child, parent, problem=str(problem))
        result = self._guarded(measured)
        if result.measured and measured.orphans and not (measured.matched or measured.near_miss):
            return self._clash_of_types(child, parent) or result
        return result

    def _clash_of_types(self, child: RelationshipEnd, parent: RelationshipEnd) -> ProofResult | None:
        our_types, their_types = (
            " + ".join(self._tables[end.table].profile.by_name[name].proposed_type for name in end.columns)
            for end in (child, parent)
        )
        if our_types == their_types:
            return None
        types = f"{child.label} is {our_types}, and {parent.label} is {their_types}"
        return ProofResult(child, parent, problem=f"No row matches: {types}. Reject it, and choose other columns.")

    def _guarded(self, measured: Relationship) -> ProofResult:
        child, parent = measured.child, measured.parent
        guard = MaskGuard(self._states[child.table], child, self._states[parent.table], parent)
        objection = guard.objection_to_counts(measured)
        return ProofResult(child, parent, None if objection else measured, objection)

    def _declared_keys(self, known: Sequence[SetRelationship]) -> Iterator[DeclaredKey]:
        schemas: defaultdict[tuple[Connection, str], dict[str, str]] = defaultdict(dict)
        for table in (state.table for state in self._states.values()):
            if table.connection:
                schemas[table.connection, table.schema][table.relation] = table.pk
        for (connection, schema), ids in schemas.items():
            try:
                keys = declared_keys(connection.url, schema)
            except InputError as failure:
                self.warnings.append(
                    f"The foreign keys of {schema} were not read, so those known before stand. {failure}"
                )
                yield from (_as_key(one) for one in known if one.child_id in ids.values() and _is_declared(one))
                continue
            for key in keys:
                if key.table in ids and key.to_table in ids:
                    yield key.model_copy(update={"table": ids[key.table], "to_table": ids[key.to_table]})


def _is_declared(one: SetRelationship) -> bool:
    return bool(one.measured and one.measured.declared)


def _as_key(one: SetRelationship) -> DeclaredKey:
    return DeclaredKey(
        table=one.child_id, columns=one.child_columns, to_table=one.parent_id, to_columns=one.parent_columns
    )
