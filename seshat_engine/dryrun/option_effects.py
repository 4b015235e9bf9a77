"""Measures what each option of a question does to the rows. The result quotes rows, so it is stored encrypted."""

from collections.abc import Collection
from decimal import Decimal

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import ChangedRow, CleanedRow, first_changed_row, rows_behind
from seshat_engine.errors import InputError
from seshat_engine.maps.document import RETURN_FLAG, Dimension, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile

_MAX_CELLS = 8


class Headline(Record):
    name: str
    total: Decimal


class OptionEffect(Record):
    """What one option does, measured on all rows."""

    headline: Headline | None = None  # None when the option cannot be applied
    rows: int = 0
    returns: int | None = None
    problems: dict[str, str] = {}  # why it is refused or blocked, under keys that hold no counts


class Cell(Record):
    name: str
    value: str | None


class RowChange(Record):
    """What an option does to one row."""

    number: int
    source: list[Cell]
    now: list[Cell] | None  # None when the map drops the row
    then: list[Cell] | None


class QuestionEvidence(Record):
    current: OptionEffect
    options: dict[str, OptionEffect] = {}
    changes: dict[str, RowChange] = {}  # for the options that change a row
    example: RowChange | None = None  # a relevant row, if no option changes one


def _headline(source_map: SourceMap, outcome: Outcome, wanted: str) -> Headline:
    """The table's headline figure: the wanted measure's total, else the first money total, else the row count."""
    fact = source_map.gold_star.fact
    for name in (wanted, *(fact.additive_money_measures if fact else ())):
        if name in outcome.sums:
            return Headline(name=name, total=outcome.sums[name])
    return Headline(name="rows", total=Decimal(outcome.silver_rows))


def gather(
    snapshot: SnapshotFile,
    source_map: SourceMap,
    outcome: Outcome,
    question: RaisedQuestion,
    masked: Collection[str],
    headline: str,
) -> QuestionEvidence:
    """`outcome` is the dry run of the map as it is. `headline` names the measure to total, if one is known."""
    effects, changes, shown = {}, {}, _columns_to_show(snapshot, source_map, question)
    current = _effect(source_map, outcome, headline)
    for option in question.options:
        effects[option.key], row = _try_option(snapshot, source_map, option, masked, headline, shown, current.returns)
        if row:
            changes[option.key] = _change(row, shown)
    example = None if changes else _example(snapshot, source_map, outcome, question, masked, shown)
    return QuestionEvidence(current=current, options=effects, changes=changes, example=example)


def _try_option(
    snapshot: SnapshotFile,
    source_map: SourceMap,
    option: Option,
    masked: Collection[str],
    headline: str,
    shown: list[str],
    returns: int | None,
) -> tuple[OptionEffect, ChangedRow | None]:
    try:
        other = option.apply(source_map)
    except InputError as error:
        return OptionEffect(problems={"refused": str(error)}), None
    effect = _effect(other, dry_run(snapshot, other, masked=masked), headline)
    if effect.returns and not source_map.derived_named(RETURN_FLAG):
        return effect, _first_return(snapshot, other, masked)
    if returns and not other.derived_named(RETURN_FLAG):
        marked = _first_return(snapshot, source_map, masked)
        return effect, ChangedRow(a=marked.b, b=marked.a, columns=marked.columns)
    return effect, first_changed_row(snapshot, source_map, other, masked=masked, only=shown)


def _first_return(snapshot: SnapshotFile, flagging: SourceMap, masked: Collection[str]) -> ChangedRow:
    """The first row flagged as a return. Adding the flag changes every row, but only such a row is informative."""
    [row] = rows_behind(snapshot, flagging, RowQuery(kind="flag", name=RETURN_FLAG), masked=masked, limit=1).rows
    return ChangedRow(a=row.model_copy(update={"after": {}}), b=row, columns=[RETURN_FLAG])


def _effect(source_map: SourceMap, outcome: Outcome, headline: str) -> OptionEffect:
    return OptionEffect(
        headline=_headline(source_map, outcome, headline),
        rows=outcome.silver_rows,
        returns=outcome.flags.get(RETURN_FLAG),
        problems={f"{blocker.code} {blocker.column}": blocker.message for blocker in outcome.blockers},
    )


def _change(row: ChangedRow, shown: list[str]) -> RowChange:
    source, names = _source_cells(row.a, shown), row.columns[:_MAX_CELLS]
    return RowChange(number=row.a.number, source=source, now=_cells(row.a, names), then=_cells(row.b, names))


def _example(
    snapshot: SnapshotFile,
    source_map: SourceMap,
    outcome: Outcome,
    question: RaisedQuestion,
    masked: Collection[str],
    shown: list[str],
) -> RowChange | None:
    is_about_repeats = question.step == 2 and outcome.key is not None and outcome.key.surplus_rows > 0
    query = RowQuery(kind="key_repeats" if is_about_repeats else "silver")
    if question.key == "repeats" and not is_about_repeats:
        copies = next((rule.id for rule in source_map.row_filters if rule.drop_duplicates), None)
        if copies not in {one.id for one in outcome.filters if one.was_tried}:
            return None
        query = RowQuery(kind="filter", name=copies)
    dimension = _dimension_of(source_map, question) if question.kind == "fan_out" else None
    if dimension and dimension.fan_out and bare(dimension.name) in outcome.dimensions:
        query = RowQuery(kind="fan_out", name=bare(dimension.name))
    for row in rows_behind(snapshot, source_map, query, masked=masked, limit=1, only=shown).rows:
        return RowChange(number=row.number, source=_source_cells(row, shown), now=None, then=None)
    return None


def _dimension_of(source_map: SourceMap, question: RaisedQuestion) -> Dimension | None:
    column = source_map.column(question.column or "")
    return next(
        (one for one in source_map.gold_star.dimensions if column and one.attributes[:1] == [column.rename_to]), None
    )


def _columns_to_show(snapshot: SnapshotFile, source_map: SourceMap, question: RaisedQuestion) -> list[str]:
    """The source columns to show: the one in question, its dimension, the key, then others up to the limit."""
    key = [column.source_name for column in source_map.key_columns]
    dimension = _dimension_of(source_map, question) if question.kind in ("fan_out", "dimension") else None
    attributes = [one.source_name for one in source_map.kept if dimension and one.rename_to in dimension.attributes]
    wanted = dict.fromkeys([question.column or "", *attributes, *key, *snapshot.positions])
    return [name for name in wanted if name in snapshot.positions][:_MAX_CELLS]


def _source_cells(row: CleanedRow, shown: list[str]) -> list[Cell]:
    return [Cell(name=name, value=row.before[name]) for name in shown]


def _cells(row: CleanedRow, names: list[str]) -> list[Cell] | None:
    if row.after is None:
        return None
    return [Cell(name=name, value=row.after[name]) for name in names if name in row.after]
