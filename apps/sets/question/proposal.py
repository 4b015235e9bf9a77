"""What a question would do to the set's maps, worked out before anything is saved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from apps.chain.services.maps import review_warning
from apps.chain.set_members import raw_tables
from apps.mapping.models import Revision
from apps.sets.models import SetRelationship, TableSet
from apps.sets.question.models import SetQuestion
from apps.sets.services.relationships import relationships_of
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.sets.amounts import OfferedAmount, offered_amounts, raw_total_map
from seshat_engine.maps.sets.paths import Reach
from seshat_engine.maps.sets.question import AskedAmount, AskedQuestion, MemberTable
from seshat_engine.maps.sets.writing import WrittenMaps, write_maps
from seshat_engine.plurals import counted, join_names
from seshat_engine.relationships.model import Relationship


@dataclass(frozen=True)
class SetTables:
    """A set's tables as they are now."""

    table_set: TableSet

    @cached_property
    def states(self) -> dict[str, TableState]:
        return {table.pk: TableState(table) for table in self.table_set.tables.order_by("pk")}

    @cached_property
    def with_rows(self) -> dict[str, MemberTable]:
        return {
            pk: MemberTable(state.counts, state.draft.source_map, state.masked, _refused(state))
            for pk, state in self.states.items()
            if state.is_profiled and state.draft.run.snapshot and not state.is_destroyed
        }

    @property
    def without_rows(self) -> list[str]:
        return [pk for pk in self.states if pk not in self.with_rows]

    @cached_property
    def raw(self) -> set[str]:
        """Those on which no person has worked."""
        return set(raw_tables().filter(sets=self.table_set).values_list("pk", flat=True))

    @cached_property
    def relationships(self) -> list[Relationship]:
        """A key that repeats in the raw rows serves once its table's map has made it unique."""
        return [
            one.model_copy(update={"cardinality": "many_to_one"}) if self._is_mended(one) else one
            for one in relationships_of(self.table_set)
        ]

    def _is_mended(self, relationship: Relationship) -> bool:
        state = self.states.get(relationship.parent.table)
        if relationship.is_many_to_one or relationship.as_of or not (state and state.is_profiled and state.outcome):
            return False
        source_map, check = state.draft.source_map, state.outcome.key
        key = [column.source_name for column in source_map.key_columns]
        is_the_key = set(key) == set(relationship.parent.columns) and len(key) == len(source_map.meta.primary_key)
        return is_the_key and bool(check and check.is_unique)

    @property
    def offers(self) -> list[OfferedAmount]:
        """Those of the tables that refer to the most others first, since facts do."""
        found = [
            offer
            for pk, table in self.with_rows.items()
            for offer in offered_amounts(pk, replace(table, profile=self.states[pk].profile))
        ]
        reached = {pk: len({one.table for one in self.reach(pk).columns}) for pk in {offer.table for offer in found}}
        return sorted(found, key=lambda offer: -reached[offer.table])

    def reach(self, table_id: str) -> Reach:
        if table_id not in self.with_rows:
            raise InputError(f"{table_id} is not in this set, or has no rows. Choose another table.")
        return Reach(table_id, self.with_rows, self.relationships)

    def raw_total(self, amount: AskedAmount) -> Decimal | None:
        """Over all of the table's rows, before any filter. None if only the maps' dry run can tell."""
        state, source_map = self.states[amount.table], raw_total_map(amount, self.with_rows[amount.table])
        if source_map is None:
            return None
        return next(iter(dry_run(state.rows(source_map), source_map, masked=state.masked).sums.values()), None)


def _refused(state: TableState) -> frozenset[str]:
    dropped = state.masked - {one.source_name for one in state.draft.source_map.kept}
    items = state.questions.items if dropped else ()
    return dropped & {one.question.column for one in items if one.is_ruling and one.is_held_over and one.answer}


@dataclass(frozen=True)
class ProposedTable:
    state: TableState
    source_map: SourceMap
    is_fresh: bool

    @cached_property
    def changes(self) -> list[str]:
        found = describe_changes(self.state.draft.source_map, self.source_map)
        return [one.sentence for one in found if not one.is_detail] or [one.sentence for one in found]

    @property
    def kept(self) -> str:
        names = [one.source_name for one in self.source_map.kept]
        return f"{len(names):,} of {counted(len(self.source_map.columns), 'column')}: {join_names(names, limit=8)}"

    @property
    def warning(self) -> str:
        return review_warning(self.state) if self.changes else ""


@dataclass(frozen=True)
class QuestionProposal:
    tables: SetTables
    asked: AskedQuestion
    replacing: SetQuestion | None = None

    @cached_property
    def written(self) -> WrittenMaps:
        return write_maps(
            self.asked,
            self.tables.with_rows,
            fresh=self.fresh,
            relationships=self.tables.relationships,
            taken_names=self._gold_names_in_use,
            calendar=self._calendar,
        )

    @cached_property
    def needed(self) -> list[ProposedTable]:
        maps = self.written.maps
        return [ProposedTable(self.tables.states[pk], maps[pk], pk in self.fresh) for pk in reversed(maps)]

    @property
    def raw(self) -> list[TableState]:
        """The tables that stay raw."""
        staying = (self.tables.raw | self.fresh) - set(self.asked.tables)
        return [state for pk, state in self.tables.states.items() if pk in staying]

    @cached_property
    def followed(self) -> list[SetRelationship]:
        stored = {str(one): one for one in self.tables.table_set.relationships.all()}
        return [stored[one.label] for one in self.asked.relationships if one.label in stored]

    @property
    def fingerprint(self) -> str:
        """Of all that the proposal shows a person before they agree to it."""
        return fingerprint([[one.source_map.fingerprint, one.is_fresh, one.warning] for one in self.needed])

    @cached_property
    def fresh(self) -> set[str]:
        """The tables on which no person has worked, and on which no other question or map relies."""
        earlier: Mapping[str, str] = self.replacing.written if self.replacing else {}
        states, fresh = self.tables.states, set()
        for pk in self.tables.with_rows.keys() & {*self.asked.tables, *earlier}:
            is_ours = states[pk].draft.revision.fingerprint == earlier.get(pk)
            if pk in self.tables.raw or (is_ours and not states[pk].table.decisions.exists()):
                fresh.add(pk)
        elsewhere = SetQuestion.objects.exclude(pk__in=[self.replacing.pk] if self.replacing else [])
        fresh -= {pk for ids in elsewhere.values_list("table_ids", flat=True) for pk in ids}
        lookers = Table.objects.filter(looks_up__overlap=sorted(fresh)).exclude(pk__in=fresh)
        return fresh - {pk for table in lookers for pk in TableState(table).looked_up}

    @cached_property
    def _other_questions(self) -> list[SetQuestion]:
        return [one for one in self.tables.table_set.questions.all() if one != self.replacing]

    @property
    def _calendar(self) -> str | None:
        facts = (self.tables.with_rows.get(one.asked.fact) for one in self._other_questions)
        calendars = (one.source_map.gold_star.date_dimension for one in facts if one)
        return next((one.name for one in calendars if one), None)

    @property
    def _gold_names_in_use(self) -> set[str]:
        """A raw table of the set has only been recommended its names, and gives them up."""
        revisions = Revision.objects.exclude(table__in=[*self.asked.tables, *self.fresh, *self.tables.raw])
        latest = revisions.order_by("table_id", "-number").distinct("table_id")
        return {name for names in latest.values_list("gold_names", flat=True) for name in names}
