"""Runs the plan's rules on every source row, dropped or not, so that changing a filter keeps the cached columns."""

import operator
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from functools import cached_property, reduce
from typing import assert_never

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seshat_engine import duck
from seshat_engine.dryrun import across_rows, cleaning, date_parts, matching
from seshat_engine.dryrun.arithmetic import Fractions
from seshat_engine.dryrun.cache import ARRAYS
from seshat_engine.dryrun.casts import cast_texts
from seshat_engine.dryrun.comparing import compare
from seshat_engine.dryrun.hashing import THROWAWAY_KEY, hashed_vector
from seshat_engine.dryrun.joined import joined
from seshat_engine.dryrun.texts import derived_text
from seshat_engine.dryrun.unpivoted import landed_rows
from seshat_engine.dryrun.vectors import (
    TEXTS,
    Groups,
    Integers,
    Mark,
    Mask,
    Vector,
    arrow_type,
    as_mask,
    distinct,
    encode,
    marked,
    narrow,
)
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.plan import Plan
from seshat_engine.maps.rules.scope import Unrunnable
from seshat_engine.maps.types import SilverType
from seshat_engine.progress import SILENT, Progress
from seshat_engine.snapshot import SnapshotFile

BATCH_ROWS = 262_144
_STAGE = "Trying the map"


@contextmanager
def evaluating(
    snapshot: SnapshotFile, progress: Progress = SILENT, hash_key: bytes = THROWAWAY_KEY
) -> Iterator["Evaluator"]:
    """`hash_key` makes the hashes that lookups match and take."""
    with ExitStack() as resources:
        yield Evaluator(snapshot, resources, progress, hash_key)


class Evaluator:
    def __init__(self, snapshot: SnapshotFile, resources: ExitStack, progress: Progress, hash_key: bytes) -> None:
        self.snapshot, self.fingerprint, self.row_count = snapshot, snapshot.fingerprint, snapshot.row_count
        self._resources, self._progress, self._hash_key = resources, progress, hash_key
        self._joined = joined(snapshot)
        self._others: dict[str, tuple[Evaluator, Plan]] = {}
        self._done: tuple[int, int | None] = (0, None)

    def report(self, done: int, total: int | None) -> None:
        self._done = (done, total)
        self._progress.report(_STAGE, done, total)

    @property
    def as_landed(self) -> "Evaluator":
        """The evaluator of the source's own rows, before any unpivot."""
        landed = landed_rows(self.snapshot)
        return self if landed is self.snapshot else self._of(landed)

    def other(self, table: str) -> tuple["Evaluator", Plan]:
        """The evaluator and the plan of a table that is looked up."""
        if table not in self._others:
            with _refusing():
                plan = self._joined.maps.plan(table)
            self._others[table] = self._of(self._joined.rows_of(table)), plan
        return self._others[table]

    def others_behind(self, arguments: object) -> object:
        parts = rules.parts_of(arguments) if self._joined.tables else ()
        crossing = [part for part in parts if isinstance(part, rules.Match | rules.Hashed)]
        tables = sorted({part.table for part in crossing if isinstance(part, rules.Match)})
        return (list(map(self._joined.fingerprint_of, tables)), self._hash_key) if crossing else None

    def _of(self, snapshot: SnapshotFile) -> "Evaluator":
        return Evaluator(snapshot, self._resources, self._progress, self._hash_key)

    @cached_property
    def _file(self) -> pq.ParquetFile:
        return self._resources.enter_context(self.snapshot.open())

    @cached_property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        connection = self._resources.enter_context(duck.connect())
        self._resources.enter_context(duck.interruptible(connection, self._progress))
        return connection

    @ARRAYS.cached
    def raw(self, source: str) -> Vector:
        return encode(self._batches(source), TEXTS)

    @ARRAYS.cached
    def vector(self, rule: rules.Rule) -> Vector:
        match rule:
            case rules.Cleaned():
                return self._cleaned(rule)
            case rules.FromIdentity():
                return self._from_identity(rule)
            case rules.Filled():
                return self._filled(rule)
            case rules.Rollup():
                return self._rolled_up(rule)
            case rules.Flag():
                return Vector.of(self._all_hold(rule.conditions).view(np.uint8), pa.array([False, True]))
            case rules.Formula():
                return self._computed(rule.term, rule.type, np.arange(self.row_count))
            case rules.Converted():
                return self._converted(rule)
            case rules.DatePart():
                return date_parts.date_part(self._connection, self.vector(rule.of), rule)
            case rules.DaysBetween():
                return date_parts.days_between(self.vector(rule.start), self.vector(rule.end), rule.type)
            case rules.Share():
                return self._shares(rule)
            case rules.Taken() | rules.Hashed():
                return self._crossing(rule)
            case _:
                return derived_text(rule, self.vector, self._all_hold, lambda: self.report(*self._done))

    @ARRAYS.cached
    def groups(self, columns: tuple[rules.Rule, ...]) -> Groups:
        if len(columns) > 1:
            return self.groups(columns[:-1]).split_by(self.groups(columns[-1:]))
        rule = columns[0]
        vector = self.vector(rule)
        ids, values = distinct(vector.values)
        if isinstance(rule, rules.Filled) and rule.is_masked:
            ids = np.where(vector.entries(Mark.FILLED), len(values), ids.astype(np.int64))
        return Groups(narrow(ids, len(values) + 1)[vector.codes], len(values) + 1)

    @ARRAYS.cached
    def matches(self, row_filter: rules.Filter) -> Mask:
        if isinstance(row_filter, rules.Superseded):
            return self.latest_rows(row_filter).superseded
        if isinstance(row_filter, rules.Unmatched):
            return self.matched(row_filter.match).is_unmatched
        holds = self._all_hold(row_filter.conditions)
        return holds & self._repeats() if row_filter.duplicates else holds

    @ARRAYS.cached
    def matched(self, match: rules.Match) -> matching.MatchedRows:
        other, plan = self.other(match.table)
        ours = map(self.vector, (*match.ours, *([match.as_of] if match.as_of else [])))
        pairs = list(zip(ours, (self._their_column(match.table, name) for name in match.their_key), strict=True))
        survivors = other.survivors(frozenset(row_filter for _, row_filter in plan.filters if row_filter))
        return matching.matched_rows(pairs[: len(match.ours)], pairs[-1] if match.as_of else None, survivors)

    @ARRAYS.cached
    def latest_rows(self, rule: rules.Superseded) -> across_rows.LatestRows:
        is_unfit = np.logical_or.reduce([self.vector(one).rows(Mark.FAILED | Mark.LOSSY) for one in rule.per + rule.by])
        return across_rows.latest_rows(self._keys(rule.per), list(map(self.vector, rule.by)), is_unfit, self._repeats())

    @ARRAYS.cached
    def survivors(self, filters: frozenset[rules.Filter]) -> Mask:
        return ~reduce(operator.or_, map(self.matches, filters), np.zeros(self.row_count, np.bool_))

    @property
    def _source_names(self) -> Iterable[str]:
        return self.snapshot.positions

    def _crossing(self, rule: rules.Taken | rules.Hashed) -> Vector:
        if isinstance(rule, rules.Hashed):
            return hashed_vector(self.vector(rule.of), self._hash_key)
        theirs = self._their_column(rule.match.table, rule.column)
        return matching.taken(theirs, self.matched(rule.match), arrow_type(rule.type))

    def _their_column(self, table: str, name: str) -> Vector:
        """A column as the other table's silver holds it. Every value that crosses passes the mask's check here."""
        other, plan = self.other(table)
        with _refusing():
            self._joined.maps.column(table, name)
        column = next(one for one in plan.columns if one.name == name)
        return other.vector(rules.Hashed(column.rule) if column.is_hashed else column.rule)

    def _batches(self, source: str) -> Iterator[pa.Array]:
        try:
            for batch in self.snapshot.batches(self._file, [self.snapshot.positions[source]], BATCH_ROWS):
                self.report(*self._done)
                yield batch.column(0)
        except MemoryError:  # Arrow's own is an ArrowException too
            raise
        except (OSError, pa.ArrowException) as error:
            raise InputError("The snapshot is missing or damaged. Profile the table again.") from error

    def _text(self, text: rules.Text | rules.Rule) -> tuple[Integers, pa.Array]:
        if not isinstance(text, rules.Text):
            derived = self.vector(text)
            return derived.codes, derived.values
        raw = self.raw(text.source)
        return raw.codes, cleaning.text_of(raw.values, text)

    def _cleaned(self, rule: rules.Cleaned) -> Vector:
        codes, texts = self._text(rule.text)
        listed = np.zeros(len(texts), np.bool_)
        if rule.null_tokens:
            texts = cleaning.set_null(texts, cleaning.is_in(texts, rule.null_tokens))
        if rule.remaps:
            texts, listed = cleaning.remapped(texts, rule.remaps)
        if rule.letter_case:
            texts = pc.utf8_upper(texts) if rule.letter_case == "upper" else pc.utf8_lower(texts)
        return self._cast(Vector.of(codes, texts, marked(listed, Mark.REMAPPED)), rule.cast)

    def _converted(self, rule: rules.Converted) -> Vector:
        of = self.vector(rule.of)
        texts = cleaning.set_null(of.values, cleaning.is_in(of.values, rule.null_tokens))
        return self._cast(Vector.of(of.codes, texts, of.marks), rule.cast)

    def _cast(self, texts: Vector, cast: rules.Cast) -> Vector:
        if cast.type.kind == "text":
            return texts
        values, lossy = cast_texts(self._connection, texts.values, cast)
        failed = as_mask(values.is_null()) & ~texts.entries(Mark.NULL)
        return Vector.of(texts.codes, values, texts.marks | marked(failed, Mark.FAILED) | marked(lossy, Mark.LOSSY))

    def _filled(self, rule: rules.Filled) -> Vector:
        of = self.vector(rule.of)
        value = _scalar(rule)
        missing = of.entries(Mark.NULL) & ~of.entries(Mark.FAILED)
        marks = of.marks | marked(missing, Mark.FILLED | Mark.SENTINEL if rule.is_sentinel else Mark.FILLED)
        if rule.is_sentinel and not rule.is_masked:
            marks |= marked(as_mask(pc.equal(of.values, value)), Mark.COLLIDES)
        return Vector.of(of.codes, pc.if_else(missing, value, of.values), marks)

    def _rolled_up(self, rule: rules.Rollup) -> Vector:
        of = self.vector(rule.of)
        texts, listed = cleaning.remapped(of.values, rule.table)
        marks = marked(listed, Mark.REMAPPED)
        if rule.unmapped is not None:
            unmapped = ~listed & ~of.entries(Mark.NULL | Mark.SENTINEL)
            texts = pc.if_else(unmapped, pa.scalar(rule.unmapped, TEXTS), texts)
            marks |= marked(unmapped, Mark.UNMAPPED)
        return self._cast(Vector.of(of.codes, texts, marks), rules.Cast(rule.type))

    def _from_identity(self, rule: rules.FromIdentity) -> Vector:
        of = self.vector(rule.of)
        rows = np.flatnonzero((of.entries(Mark.NULL) & ~of.entries(Mark.FAILED))[of.codes])
        found = self._computed(rule.term, rule.type, rows, whole_only=rule.type.is_integer)
        is_answered = ~found.rows(Mark.NULL) | found.rows(Mark.FAILED)
        rows, answers = rows[is_answered], found.codes[is_answered].astype(np.int64)
        # The computed entries are added twice: a row that a remap made missing must still count as remapped.
        filled = found.marks | marked(~found.entries(Mark.NULL), Mark.FILLED)
        marks = np.concatenate([of.marks, filled, filled | np.uint8(Mark.REMAPPED)])
        codes = of.codes.astype(np.min_scalar_type(len(marks)))
        codes[rows] = len(of.values) + answers + np.where(of.entries(Mark.REMAPPED)[of.codes[rows]], len(filled), 0)
        return Vector.of(codes, pa.concat_arrays([of.values, found.values, found.values]), marks)

    def _shares(self, rule: rules.Share) -> Vector:
        keys, survivors = self._keys(rule.per), self.survivors(frozenset(rule.filters))
        amount, weight = self.vector(rule.amount), self.vector(rule.weight) if rule.weight else None
        order = list(map(self.vector, rule.order))
        return across_rows.shares(keys, survivors, amount, weight, order, (rule.amount.type, rule.type))

    def _keys(self, per: tuple[rules.Rule, ...]) -> Integers:
        return across_rows.keys_of(list(map(self.vector, per)), self.groups(per))

    def _computed(self, term: rules.Operand, to: SilverType, rows: Integers, *, whole_only: bool = False) -> Vector:
        """Evaluates a formula on `rows` only. The vector's last entry stands for results that overflow the type."""
        too_large = np.zeros(len(rows), np.bool_)

        def batches() -> Iterator[pa.Array]:
            for start in range(0, len(rows), BATCH_ROWS):
                self.report(*self._done)
                some = rows[start : start + BATCH_ROWS]
                values, overflows, inexact = self._fractions(term, some).rounded(to, len(some))
                too_large[start : start + BATCH_ROWS] = overflows & ~inexact if whole_only else overflows
                yield pc.if_else(inexact, None, values) if whole_only else values

        found = encode(batches(), arrow_type(to))
        codes = np.where(too_large, len(found.values), found.codes)
        values = pa.concat_arrays([found.values, pa.nulls(1, found.values.type)])
        return Vector.of(narrow(codes, len(values)), values, np.append(found.marks, np.uint8(Mark.FAILED)))

    def _fractions(self, term: rules.Operand, rows: Integers) -> Fractions:
        if isinstance(term, Decimal):
            return Fractions.constant(term)
        if isinstance(term, rules.Operation):
            operands = (self._fractions(operand, rows) for operand in term.operands)
            return reduce(lambda left, right: left.apply(term.operator, right), operands)
        return Fractions.of(self.vector(term).take(rows), term.type)

    def _all_hold(self, tests: tuple[rules.Test, ...]) -> Mask:
        return reduce(operator.and_, map(self._holds, tests), np.ones(self.row_count, np.bool_))

    def _holds(self, test: rules.Test) -> Mask:
        match test:
            case rules.TextTest():
                return self._text_test(test)
            case rules.Comparison():
                vector = self.vector(test.of)
                return compare(vector, test.of.type, test.test, test.value, negate=test.negate)[vector.codes]
            case _:
                assert_never(test)

    def _text_test(self, test: rules.TextTest) -> Mask:
        codes, texts = self._text(test.text)
        match test.test:
            case "blank":
                holds = as_mask(texts.is_null())
            case "one_of":
                holds = cleaning.is_in(texts, test.values)
            case "starts_with":
                holds = as_mask(pc.starts_with(texts, test.values[0]))
            case _:
                assert_never(test.test)
        return (~holds if test.negate else holds)[codes]

    @ARRAYS.cached
    def _repeats(self) -> Mask:
        """Marks the rows equal to an earlier one. Unique rows drop out early, so most tables need few columns."""
        rows = np.arange(self.row_count)
        groups = Groups(np.zeros(self.row_count, np.uint8), 1)
        for source in self._source_names:
            if not len(rows):
                break
            raw = self.raw(source)
            groups = groups.split_by(Groups(raw.codes[rows], len(raw.values)))
            is_repeated = groups.counts()[groups.ids] > 1
            rows, groups = rows[is_repeated], Groups(groups.ids[is_repeated], groups.size)
        repeats = np.zeros(self.row_count, np.bool_)
        repeats[rows] = True
        repeats[rows[np.unique(groups.ids, return_index=True)[1]]] = False
        return repeats


class SubsetEvaluator(Evaluator):
    """Evaluates only the given rows, in ascending order, so that showing a few does not clean them all.

    Values equal those of the whole table. Results that compare rows, such as duplicates, do not.
    """

    def __init__(self, whole: Evaluator, rows: Integers) -> None:
        super().__init__(whole.snapshot, whole._resources, whole._progress, whole._hash_key)
        self._others = whole._others
        self.fingerprint, self.row_count = fingerprint([whole.fingerprint, rows.tolist()]), len(rows)
        self._whole, self._rows = whole, rows.astype(np.int64)

    @cached_property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        return self._whole._connection

    def _shares(self, rule: rules.Share) -> Vector:
        whole = self._whole.vector(rule)
        return Vector(whole.codes[self._rows], whole.values, whole.marks)

    def _batches(self, source: str) -> Iterator[pa.Array]:
        rows = self._rows
        for batch in self._whole._batches(source):
            yield batch.take(rows[rows < len(batch)])
            rows = rows[rows >= len(batch)] - len(batch)
            if not len(rows):
                return


@contextmanager
def _refusing() -> Iterator[None]:
    """For a plan that was made without the other tables, and so was not checked against them."""
    try:
        yield
    except Unrunnable as error:
        raise InputError(f"A lookup cannot run: {error}.") from None


def _scalar(rule: rules.Filled) -> pa.Scalar:
    if isinstance(rule.value, Decimal):
        return Fractions.constant(rule.value).rounded(rule.type, 1)[0][0]
    return pa.scalar(rule.value, arrow_type(rule.type))
