"""Finds the relationships among some tables: proposes from names and samples, then proves on all rows."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf

import pyarrow.compute as pc

from seshat_engine.progress import SILENT, Progress
from seshat_engine.relationships.columns import TableColumn, sketch_tables
from seshat_engine.relationships.compound import composite_proposals, dated_proposals
from seshat_engine.relationships.evidence import LEAST_SHARE, Proposal, single_column_proposals
from seshat_engine.relationships.model import ProfiledTable, Relationship, RelationshipEnd
from seshat_engine.relationships.names import Likeness, likeness
from seshat_engine.relationships.proof import ColumnReader, prove, read_column
from seshat_engine.source import DeclaredKey

_COLUMNS_IN_MEMORY = 16


def find_relationships(
    tables: Sequence[ProfiledTable], *, declared: Iterable[DeclaredKey] = (), progress: Progress = SILENT
) -> list[Relationship]:
    """Each is proven on all rows. A declared key is left out only if a table or column of it is not at hand."""
    tables = sorted(tables, key=lambda table: table.name)  # so that their order settles no tie
    read = lru_cache(_COLUMNS_IN_MEMORY)(read_column)
    found = _prove_declared(tables, list(declared), read, progress)
    sketched = sketch_tables(tables, read, progress)
    progress.report("Comparing columns")
    single = single_column_proposals([column for columns in sketched for column in columns])
    chooser = _Chooser(found, read, progress)
    chooser.choose_single(single)
    chooser.choose_composite(composite_proposals(sketched))
    chooser.choose_dated(dated_proposals(sketched, read))
    return sorted([*found, *chooser.chosen.values()], key=lambda one: one.label)


def _prove_declared(
    tables: Sequence[ProfiledTable], keys: list[DeclaredKey], read: ColumnReader, progress: Progress
) -> list[Relationship]:
    by_name = {table.name: table for table in tables}
    readable = {(table.name, column.name) for table in tables for column in table.profile.columns if column.readable}
    found = []
    for done, key in enumerate(keys):
        progress.report("Proving declared keys", done, len(keys))
        ours, theirs = [(key.table, name) for name in key.columns], [(key.to_table, name) for name in key.to_columns]
        if ours != theirs and readable.issuperset(ours + theirs):
            proven = prove(by_name[key.table], key.columns, by_name[key.to_table], key.to_columns, read=read)
            found.append(proven.model_copy(update={"declared": True, "reasons": ["The database declares it."]}))
    return found


class _Chooser:
    """Settles rival proposals, the weightiest first, and keeps those that hold on all rows."""

    def __init__(self, declared: list[Relationship], read: ColumnReader, progress: Progress) -> None:
        self._declared, self._read, self._progress = declared, read, progress
        self.chosen: dict[Proposal, Relationship] = {}

    def choose_single(self, proposals: Iterable[Proposal]) -> None:
        """A column refers to one key, so what follows from a chain of one-to-one tables is left out."""
        settled = {(one.child.table, name) for one in self._declared for name in one.child.columns}
        leads_to = {one.child.label: one.parent.label for one in self._declared}
        for proposal in _weightiest_first(proposals):
            (column,), (key,) = proposal.columns, proposal.key
            if (column.table.name, column.profile.name) in settled or _leads_back(leads_to, key.label, column.label):
                continue
            proven = self._prove(proposal)
            if _holds(proven, column) and not self._is_own_copy(column, key):
                self.chosen[proposal] = proven
                settled.add((column.table.name, column.profile.name))
                leads_to[column.label] = key.label
        self._drop([one for one in self.chosen if self._is_copied_attribute(one)])

    def choose_composite(self, proposals: Iterable[Proposal]) -> None:
        settled: set[TableColumn] = set()
        for proposal in _weightiest_first(proposals):
            part, lead = _telling_part(proposal)
            if lead in settled or lead is part or self._is_known(proposal) or self._is_own_copy(lead, part):
                continue
            proven = self._prove(proposal)
            if _share(proven) >= self._share_needed(proposal, proven):
                self.chosen[proposal] = proven
                settled.add(lead)
        composites = [one for one in self.chosen if len(one.columns) > 1]
        self._drop([one for one in self.chosen if any(self._gives_way(one, other) for other in composites)])

    def choose_dated(self, proposals: Iterable[Proposal]) -> None:
        for proposal in _weightiest_first(proposals):
            rivals = [one for one in self.chosen if _tables(one) == _tables(proposal)]
            by_exact_date = [one for one in rivals if len(one.key) > 1 and _share(self.chosen[one]) < 1]
            if len(by_exact_date) < len(rivals) or self._is_known(proposal):
                continue
            proven = self._prove(proposal)
            if proven.as_of and _share(proven) >= LEAST_SHARE:
                self._drop(by_exact_date)
                self.chosen[proposal] = proven

    def _prove(self, proposal: Proposal) -> Relationship:
        self._progress.report("Proving relationships", len(self.chosen))
        child, parent = _tables(proposal)
        proven = prove(child, _end(proposal.columns).columns, parent, _end(proposal.key).columns, read=self._read)
        return proven.model_copy(update={"reasons": list(proposal.reasons)})

    def _drop(self, proposals: Iterable[Proposal]) -> None:
        for proposal in proposals:
            del self.chosen[proposal]

    def _is_known(self, proposal: Proposal) -> bool:
        """Whether the two tables are related on these columns already, in either direction."""
        for one in [*self._declared, *self.chosen.values()]:
            for ours, theirs in ((one.child, one.parent), (one.parent, one.child)):
                is_between = (ours.table, theirs.table) == tuple(table.name for table in _tables(proposal))
                is_enough = one.is_many_to_one and (one.declared or len(ours.columns) > 1 or not proposal.is_whole_copy)
                if is_between and is_enough and set(ours.columns) <= set(_end(proposal.columns).columns):
                    return True
        return False

    def _is_own_copy(self, column: TableColumn, key: TableColumn) -> bool:
        if column.table is not key.table:
            return False
        ours, theirs = (self._read(one.table, one.profile.name).coded for one in (column, key))
        same = pc.equal(ours.values.take(ours.codes), theirs.values.take(theirs.codes))
        return bool(same.true_count >= 0.9 * column.filled_rows > 1)

    def _is_copied_attribute(self, proposal: Proposal) -> bool:
        """Whether it only repeats, beside a reference to a row, that row's name or other id."""
        (key,), names = proposal.key, tuple(table.name for table in _tables(proposal))
        if key.is_date:  # a calendar that others know by its id
            return any(one.key[0].table is key.table and one.key[0].standing > key.standing for one in self.chosen)
        declared = [one.parent.columns for one in self._declared if (one.child.table, one.parent.table) == names]
        rivals = [one.key[0] for one in self.chosen if _tables(one) == _tables(proposal)]
        if declared and [key.profile.name] not in declared:
            return True
        return any((rival.is_id, rival.standing) > (key.is_id, key.standing) for rival in rivals)

    def _gives_way(self, single: Proposal, composite: Proposal) -> bool:
        """Whether what a part of a composite key refers to by itself is only an accident, or follows from a chain."""
        if len(single.columns) > 1 or single.columns[0] not in composite.columns:
            return False
        (column,), (key,) = single.columns, single.key
        if key.table is composite.key[0].table:
            return True
        if likeness(column.name, key.table_words) == Likeness.SAME or (
            key.is_named_after_table and column.name == key.name
        ):
            return False
        part = composite.key[composite.columns.index(column)]
        is_chain = any(one.columns == (part,) and one.key == single.key for one in self.chosen)
        is_weak = composite.is_whole_copy or single.likeness < Likeness.ROLE
        return (is_chain or is_weak) and not self.chosen[composite].orphans

    def _share_needed(self, proposal: Proposal, proven: Relationship) -> float:
        """Two tables of facts about the same things share many keys, though neither refers to the other."""
        referring = {one.columns[0] for one in self.chosen if len(one.columns) == 1}
        is_named = any(part.is_named_after_table for part in proposal.key)
        if len(proposal.key) > 2 and _telling_part(proposal)[0] in referring and not is_named:
            return inf
        is_about_others = all(part in referring or part.is_date for part in proposal.key)
        if proposal.likeness >= Likeness.SHORTENED and not is_about_others:
            return 0.8
        if proven.cardinality == "one_to_one":
            return 1 if proven.rows >= 20 else inf
        return 0.95


def _weightiest_first(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Of a one-to-one pair that weighs the same both ways, the wider table is the one referred to."""
    return sorted(proposals, key=lambda one: (-one.weight, -one.key[0].table.profile.column_count))


def _tables(proposal: Proposal) -> tuple[ProfiledTable, ProfiledTable]:
    return proposal.columns[0].table, proposal.key[0].table


def _end(columns: Sequence[TableColumn]) -> RelationshipEnd:
    return RelationshipEnd(table=columns[0].table.name, columns=[column.profile.name for column in columns])


def _telling_part(proposal: Proposal) -> tuple[TableColumn, TableColumn]:
    """The most varied part of the key, with the column that matches it."""
    return max(zip(proposal.key, proposal.columns, strict=True), key=lambda pair: pair[0].texts.distinct)


def _leads_back(leads_to: dict[str, str], start: str, goal: str) -> bool:
    seen = set()
    while start in leads_to and start not in seen and start != goal:
        seen.add(start)
        start = leads_to[start]
    return start == goal


def _share(proven: Relationship) -> float:
    counts = proven.near_miss or proven
    return counts.matched / max(counts.matched + counts.orphans, 1)


def _holds(proven: Relationship, column: TableColumn) -> bool:
    return max(_share(proven), proven.parent_rows_matched / column.texts.distinct) >= LEAST_SHARE
