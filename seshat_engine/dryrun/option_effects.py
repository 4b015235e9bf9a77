"""Measures what each option of a question does to the rows. The result quotes rows, so it is stored encrypted."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.repeated_totals import BothTotals, both_totals
from seshat_engine.dryrun.row_changes import Cell, RowChanges, row_changes
from seshat_engine.dryrun.rows import CleanedRow, ColumnPair, row_numbered, rows_behind
from seshat_engine.dryrun.unpivoted import landed_rows
from seshat_engine.errors import InputError
from seshat_engine.maps.document import RETURN_FLAG, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.questions import lookups
from seshat_engine.maps.questions.concerns import dimension_headed_by
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.star.calendar_span import calendar_days
from seshat_engine.maps.unpivot.checks import mapped_names
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile

EVIDENCE_VERSION = 2  # raise it when what is measured changes, so that stored evidence is measured again
_MAX_CELLS = 8


class Headline(Record):
    name: str
    total: Decimal


class OptionEffect(Record):
    """What one option does, measured on all rows."""

    headline: Headline | None = None  # None when the option cannot be applied
    rows: int = 0
    returns: int | None = None
    calendar_days: int | None = None
    problems: dict[str, str] = {}  # why it is refused or blocked, under keys that hold no counts
    changes: RowChanges | None = None  # against the map as it is
    unsummed: list[str] = []  # the source columns and derived columns that stop being measures


class SourceRow(Record):
    number: int
    cells: list[Cell]
    is_example: bool  # no option changes a row


class QuestionEvidence(Record):
    current: OptionEffect
    options: dict[str, OptionEffect] = {}
    row: SourceRow | None = None
    both_totals: BothTotals | None = None
    awaits_ruling: bool = False  # confirming lets rules run that `current` could not try
    stays_masked: bool = False  # confirming leaves the column masked, so the rules that read it still cannot run


@dataclass(frozen=True)
class Trials:
    """Tries options against one map. `outcome` is its dry run, and `headline` the measure to total, if one is known."""

    snapshot: SnapshotFile
    source_map: SourceMap
    outcome: Outcome
    masked: Collection[str]
    headline: str = ""

    @property
    def _names(self) -> list[str]:
        return mapped_names(self.source_map.unpivot, landed_rows(self.snapshot).positions)

    def gather(
        self, question: RaisedQuestion, masked_under: Callable[[SourceMap], Collection[str]]
    ) -> QuestionEvidence:
        """`masked_under` gives the columns that are masked once an option has made that map."""
        effects = {option.key: self._try(option, masked_under) for option in question.options}
        pending = any(one.code == "ruling_pending" and one.column == question.column for one in self.outcome.blockers)
        repeated = question.repeated
        return QuestionEvidence(
            current=effect_of(self.source_map, self.outcome, self.headline),
            options=effects,
            row=self._source_row(question, effects.values()),
            both_totals=both_totals(self.snapshot, self.source_map, repeated, self.masked) if repeated else None,
            awaits_ruling=question.unmasks and self._unmasking_moves_ledger(question.column or ""),
            stays_masked=question.is_ruling and not question.unmasks and pending,
        )

    def _try(self, option: Option, masked_under: Callable[[SourceMap], Collection[str]]) -> OptionEffect:
        try:
            other = option.apply(self.source_map)
        except InputError as error:
            return OptionEffect(problems={"refused": str(error)})
        masked = masked_under(other)
        effect = effect_of(other, dry_run(self.snapshot, other, masked=masked), self.headline)
        changes = row_changes(self.snapshot, self.source_map, other, masked=self.masked, masked_then=masked)
        unsummed = sorted(_measures(self.source_map) - _measures(other))
        return effect.model_copy(update={"changes": changes, "unsummed": unsummed})

    def _unmasking_moves_ledger(self, name: str) -> bool:
        """Judged from the plan alone: trying the rules before the ruling would tell of the column's values."""
        if name not in self.masked:
            return False
        now, then = (
            resolve(self.source_map, self._names, masked=masked) for masked in (self.masked, set(self.masked) - {name})
        )
        return now != then or name in _measures(self.source_map)

    def _source_row(self, question: RaisedQuestion, effects: Collection[OptionEffect]) -> SourceRow | None:
        shown = self._columns_to_show(question)
        changed = next((one.changes.first for one in effects if one.changes and one.changes.first), None)
        only = [ColumnPair(name, None) for name in shown]
        if changed:
            rows = [row_numbered(self.snapshot, self.source_map, changed.number, masked=self.masked, only=only)]
        else:
            rows = self._examples(question, only)
        for row in rows:
            cells = [Cell(name=name, value=row.before[name]) for name in shown]
            return SourceRow(number=row.number, cells=cells, is_example=changed is None)
        return None

    def _examples(self, question: RaisedQuestion, only: list[ColumnPair]) -> list[CleanedRow]:
        source_map, outcome = self.source_map, self.outcome
        is_about_repeats = question.step == 2 and outcome.key is not None and outcome.key.surplus_rows > 0
        query = RowQuery(kind="key_repeats" if is_about_repeats else "silver")
        if question.key == "repeats" and not is_about_repeats:
            copies = next((rule.id for rule in source_map.row_filters if rule.drop_duplicates), None)
            if copies not in {one.id for one in outcome.filters if one.was_tried}:
                return []
            query = RowQuery(kind="filter", name=copies)
        lookup_id = question.key.removeprefix(lookups.KEY) if question.kind == "unmatched" else None
        if any(one.id == lookup_id and one.unmatched for one in outcome.lookups):
            query = RowQuery(kind="unmatched", name=lookup_id or "")
        dimension = dimension_headed_by(source_map, question.column or "") if question.kind == "fan_out" else None
        if dimension and dimension.fan_out and bare(dimension.name) in outcome.dimensions:
            query = RowQuery(kind="fan_out", name=bare(dimension.name))
        return rows_behind(self.snapshot, source_map, query, masked=self.masked, limit=1, only=only).rows

    def _columns_to_show(self, question: RaisedQuestion) -> list[str]:
        """The source columns to show: the one in question, its dimension, the key, then others up to the limit."""
        source_map, asked, positions = self.source_map, question.column or "", self._names
        key = [column.source_name for column in source_map.key_columns]
        dimension = dimension_headed_by(source_map, asked) if question.kind in ("fan_out", "dimension") else None
        attributes = [one.source_name for one in source_map.kept if dimension and one.rename_to in dimension.attributes]
        decided = question.settled_by[1] if question.settled_by else ""
        wanted = dict.fromkeys([asked, decided, *attributes, *key, *positions])
        return [name for name in wanted if name in positions][:_MAX_CELLS]


def effect_of(source_map: SourceMap, outcome: Outcome, headline: str) -> OptionEffect:
    """The part of a map's ledger that is shown beside a reading."""
    return OptionEffect(
        headline=_headline(source_map, outcome, headline),
        rows=outcome.silver_rows,
        returns=outcome.flags.get(RETURN_FLAG),
        calendar_days=calendar_days(source_map, outcome),
        problems={f"{blocker.code} {blocker.column}": blocker.message for blocker in outcome.blockers},
    )


def _headline(source_map: SourceMap, outcome: Outcome, wanted: str) -> Headline:
    """The table's headline figure: the wanted measure's total, else the first money total, else the row count."""
    fact = source_map.gold_star.fact
    for name in (wanted, *(fact.additive_money_measures if fact else ())):
        if name in outcome.sums:
            return Headline(name=name, total=outcome.sums[name])
    return Headline(name="rows", total=Decimal(outcome.silver_rows))


def _measures(source_map: SourceMap) -> set[str]:
    fact, sources = source_map.gold_star.fact, {column.rename_to: column.source_name for column in source_map.kept}
    return {sources.get(name, name) for name in fact.measures} if fact else set()
