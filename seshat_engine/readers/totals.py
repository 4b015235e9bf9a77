"""Finds totals and subtotals by their arithmetic and their gaps. A label only settles what those leave in doubt.

Rows that look alike are tried together as totals. Each sign for or against them has a score, as in `sums.py`.
"""

import math
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.readers.amounts import Flags, Floats, Integers, flags
from seshat_engine.readers.body import BodyRows
from seshat_engine.readers.line_counts import Reason
from seshat_engine.readers.outline import EDGE_ROWS, TableOutline
from seshat_engine.readers.sums import Fits, Sums

_SURE, _DOUBTFUL = 2.0, 0.45
_TELLING_GAPS = 0.9
_PRECISE_STEPS = 100
_MOST_NAMED = 1000
_LONGEST_FOOT = 10
_LABEL_COLUMNS = 24  # a total is named in one of the first
_MOST_TRIES = 12  # of each kind, so that a table with gaps everywhere is no slower
_ROUNDS = 12  # each takes the best finding, since an outer total adds up only once the inner ones are known
_LONGEST_UNMARKED_GROUP = 2000
_SAYS_TOTAL = (
    r"(^|\x1f)((grand|sub|overall|report)[ -]?)?(totals?|totale|totaal|totalt|sum|summe|suma|summa|razem|toplam"
    r"|gesamt(summe|ergebnis)?|итого|всего|合计|合計|总计|الإجمالي|الاجمالي|المجموع)"
    r"( (general|général|geral))? ?:?(\x1f|$)"
)
_TOTAL_WORD = re.compile(_SAYS_TOTAL, re.IGNORECASE)


def find_totals(outline: TableOutline) -> dict[int, Reason]:
    """The entries that are totals or may be."""
    verdicts = _total_without_amounts(outline)
    if outline.columns.amounts and outline.entries.sizes.sum() > 1:
        verdicts |= _Search(outline).run()
    is_one_column = outline.entries.gaps.shape[1] < 2
    return dict.fromkeys(verdicts, Reason.MAY_BE_TOTAL) if is_one_column else verdicts


def ends_with_total(rows: BodyRows) -> bool:
    """Whether one of the last rows has a usual word for a total, and the others do not make it a usual label."""
    for column in rows.columns[:_LABEL_COLUMNS]:
        last = column[-EDGE_ROWS:].to_pylist()
        if any(_TOTAL_WORD.search(text.strip()) for text in last) and _says_total(column).sum() <= EDGE_ROWS:
            return True
    return False


def _says_total(labels: pa.StringArray | pa.ChunkedArray) -> Flags:
    return flags(pc.match_substring_regex(labels, _SAYS_TOTAL, ignore_case=True))


def _total_without_amounts(outline: TableOutline) -> dict[int, Reason]:
    """A last row that is called a total, but has nothing to add up: its figures are hours, say, or formulas."""
    entries, last = outline.entries, len(outline.entries.lines) - 1
    if last < 1 or entries.sizes[last] or entries.lone_cells[last] >= 0 or not outline.is_whole:
        return {}
    has_gaps = (entries.gaps[last] & ~entries.gaps[last - 1]).any()
    return {last: Reason.MAY_BE_TOTAL} if has_gaps and _TOTAL_WORD.search(outline.labels[last].as_py()) else {}


@dataclass(frozen=True)
class _Finding:
    totals: Integers
    over_groups: Integers
    score: float
    is_sure: bool
    added: Flags  # the entries that these totals add up
    is_identified: bool = False  # they have ids, dates or line numbers of their own


class _Search:
    def __init__(self, outline: TableOutline) -> None:
        self._outline, self._entries = outline, outline.entries
        entries, labels = outline.entries, len(outline.columns.labels)
        self._is_total = np.zeros(len(entries.lines), np.bool_)
        self._is_doubtful = self._is_total.copy()
        self._heads_group = self._is_total.copy()
        self._is_added = self._is_total.copy()
        self._is_candidate = entries.is_row & (entries.sizes > 0)
        # A shape is a row's gaps as one number. Gaps among the amounts count only where the labels have none.
        shapes = entries.gaps @ (1 << np.arange(entries.gaps.shape[1]))
        self._shapes = np.where(shapes % (1 << labels), shapes % (1 << labels), shapes)
        kinds, kind_of = np.unique(self._shapes, return_inverse=True)
        usual = kinds[np.bincount(kind_of, entries.sizes).argmax()]
        unusual = np.flatnonzero(entries.is_row & (self._shapes != usual))
        self._breaks = np.concatenate([unusual, unusual + 1, np.flatnonzero(entries.is_apart)])

    def run(self) -> dict[int, Reason]:
        for _ in range(_ROUNDS):
            suspects = {rows.tobytes(): rows for one in self._suspects() if len(rows := one[self._is_open[one]])}
            findings = [finding for rows in suspects.values() if (finding := self._try(rows))]
            is_real = np.zeros(len(self._is_total), np.bool_)
            for finding in findings:  # what holds for a series holds for each part of it
                is_real[finding.totals] |= finding.is_identified
            sure = (one for one in findings if one.is_sure and not is_real[one.totals].all())
            best = max(sure, key=lambda one: one.score, default=None)
            if best is None:
                break
            self._is_total[best.totals] = self._heads_group[best.over_groups] = True
            self._is_added |= best.added
        for finding in findings:
            self._is_doubtful[finding.totals] = True
        adds_up = self._is_doubtful.copy()
        self._doubt_what_stands_out()
        self._settle_by_label(adds_up)
        verdicts = dict.fromkeys(np.flatnonzero(self._is_doubtful).tolist(), Reason.MAY_BE_TOTAL)
        verdicts |= dict.fromkeys(np.flatnonzero(self._is_total).tolist(), Reason.TOTAL)
        return verdicts | dict.fromkeys(np.flatnonzero(self._heads_group).tolist(), Reason.TOTAL_OVER_GROUP)

    @property
    def _is_open(self) -> Flags:
        return self._is_candidate & ~self._is_total

    def _suspects(self) -> Iterator[Integers]:
        yield from self._alike_in_gaps()
        rows = np.flatnonzero(self._is_open)
        first_sums = self._first_sums()
        yield from (np.array([row]) for row in first_sums)
        for series in (*self._alike_in_label(first_sums), *self._chains()):
            yield from (series, np.union1d(series, rows[:1]), np.union1d(series, rows[-1:]))  # with a grand total
        for count in range(1, EDGE_ROWS):
            yield from (rows[-count:], rows[:count])
        yield from self._like_totals()[:_MOST_TRIES, None]

    def _alike_in_gaps(self) -> list[Integers]:
        is_open = self._is_open
        if self._outline.telling is not None:
            is_open &= self._entries.gaps[:, self._outline.telling].any(axis=1)  # others may be folded in part
        shapes = sorted(np.unique(self._shapes[is_open]).tolist(), key=int.bit_count, reverse=True)
        groups = [np.flatnonzero(is_open & (self._shapes == shape)) for shape in shapes[:_MOST_TRIES] if shape]
        return [rows for rows in groups if self._gap_score(rows) > 0.3]

    def _orders(self) -> list[Integers]:
        """The entries with amounts from either end, with and without a first one that may be the grand total."""
        rows = np.flatnonzero(~self._is_total & (self._entries.sizes > 0))
        return [rows, rows[::-1], rows[1:], rows[-2::-1]]

    def _first_sums(self) -> list[int]:
        """The first rows that are about the sum of all before them."""
        found: list[int] = []
        for order in self._orders():
            values = np.nan_to_num(self._entries.sums[order])
            is_sum = np.isclose(2 * values, values.cumsum(axis=0), rtol=1e-3) & (values != 0)
            found += order[is_sum.any(axis=1) & self._entries.is_row[order]][:2].tolist()
        return list(dict.fromkeys(found))

    def _alike_in_label(self, examples: list[int]) -> Iterator[Integers]:
        """For each word in the examples' labels, the rows that have it."""
        labels = " ".join(text for row in examples for text in self._outline.cells(row)).lower()
        words = re.findall(r"[^\W0-9]{2,}", labels)
        # Chinese and Japanese join the word for a total to the group's name.
        words += [part for word in words if max(word) > "\u2e80" for part in (word[-2:], word[:2])]
        for word in list(dict.fromkeys(words))[:_MOST_TRIES]:
            has_word = pc.match_substring(self._outline.labels, word, ignore_case=True).to_numpy()
            if (has_word & self._is_open).sum() > 1:
                yield np.flatnonzero(has_word)

    def _chains(self) -> Iterator[Integers]:
        """Subtotals with nothing to mark them, as a pivot table has: each is the sum of the rows since the last."""
        for place, column in list(enumerate(self._outline.columns.amounts))[-EDGE_ROWS:]:
            for order in self._orders():
                values = np.nan_to_num(self._entries.sums[order, place])
                for least_rows in (1, 2):
                    chain = _chain(values, column.unit if column.unit < 1 else 0, least_rows)
                    if len(chain) > 1 and (chain[-1] >= len(order) - 2 or not self._outline.is_whole):
                        yield np.sort(order[chain])

    def _like_totals(self) -> Integers:
        """Rows that are still data, but have the gaps of known totals."""
        is_alike = np.isin(self._shapes, self._shapes[self._is_total]) & (self._shapes != 0) & self._is_open
        rows = np.flatnonzero(is_alike)
        return rows if len(rows) and self._gap_score(rows) >= _TELLING_GAPS else rows[:0]

    def _try(self, rows: Integers) -> _Finding | None:
        """Supposes that these rows are totals. None if that is not even doubtful."""
        left_out = self._is_total.copy()
        left_out[rows] = True
        sums = Sums(self._outline, left_out, self._breaks)
        gaps = self._gap_score(rows)
        is_marked = gaps >= _TELLING_GAPS
        fits = sums.fit(rows, may_guess=gaps > 0 or len(rows) > 1)
        adds_up = fits.adds_up
        if not is_marked and adds_up.any():  # only arithmetic speaks for each, so it must be as good as the others'
            adds_up &= (fits.scores > 0) & (fits.unexplained <= np.median(fits.unexplained[adds_up]))
        is_explained = adds_up.copy()
        for _ in range(EDGE_ROWS):  # a count or an average stands next to its total
            known = np.concatenate([rows[is_explained], np.flatnonzero(self._is_total)])
            is_explained |= fits.is_summary & np.isin(rows, np.concatenate([known - 1, known + 1]))
        if is_explained.mean() < 0.5:
            return None
        totals, over_groups = rows[is_explained], rows[adds_up & (fits.starts == rows) & (fits.rows < sums.rows[-1])]
        own = [self._own_cells(row, left_out) for row in totals[:_MOST_TRIES]]
        extra_labels = statistics.fmean([max(0, len(labels) - 1) for labels, _ in own])
        has_identity = statistics.fmean([is_identified for _, is_identified in own])
        added = _within(fits.starts[adds_up], fits.ends[adds_up], len(left_out))
        if not adds_up.any():
            stands_out = is_marked or rows[0] == len(left_out) - 1
            is_beside_total = stands_out and is_explained.all() and not (extra_labels or has_identity)
            return _Finding(totals, over_groups, 0, is_marked, added) if is_beside_total else None

        is_tested = adds_up & ((fits.rows > 1) | is_marked)
        is_slight = (fits.rows == 2) & (not is_marked and len(self._outline.columns.amounts) == 1)
        scores = np.where(is_slight, np.minimum(fits.scores, _SURE), fits.scores)[is_tested]
        is_complete = self._covers_table(rows, fits, sums)
        chance = scores.sum() - 1.5 * (~is_explained).sum()
        if not is_complete:
            chance -= math.log10(sums.rows[-1] + 1)  # any of the rows might have fitted
        apart = self._apart_score(rows)
        score = chance + gaps + apart - (0 if is_marked else 0.3)
        score -= len(scores) * min(2, 1.5 * extra_labels + 2 * has_identity)
        # However well they add up, rows with ids or dates of their own may be payments, and one may be a sale.
        is_identified = has_identity > 0.5 or self._end_numbered_lines(totals, fits.rows[is_explained])
        is_like_data = is_identified or (len(scores) <= 2 and has_identity > 0)
        is_like_data |= len(scores) < 2 and bool(extra_labels) and not is_marked
        # Where every group is one row, a total above it cannot be told from a row above its total.
        is_like_data |= len(over_groups) > 0 and bool((fits.rows[np.isin(rows, over_groups)] == 1).all())
        # Small whole numbers often fit some pattern by chance, so anywhere but at the foot they need more signs.
        is_at_foot = len(scores) == 1 and bool((fits.starts < rows).all())
        has_more_signs = apart or (is_marked and score >= _SURE + 1) or (len(scores) > 1 and self._share_word(rows))
        is_coarse = not (is_at_foot or self._is_precise(rows[adds_up]) or has_more_signs)
        is_sure = score >= _SURE and not (is_like_data or is_coarse) and (is_complete or is_marked or len(scores) > 2)
        is_plausible = is_complete and (len(rows) == 1 or not self._is_total.any())
        if is_coarse and not (is_plausible or is_marked):
            return None
        if is_sure or (len(scores) and (score >= (_DOUBTFUL if is_plausible else _SURE) or chance >= _SURE)):
            return _Finding(totals, over_groups, score, is_sure, added, is_identified)
        return None

    def _is_precise(self, rows: Integers) -> bool:
        grains = [column.grain for column in self._outline.columns.amounts]
        steps = np.maximum(np.abs(np.nan_to_num(self._entries.sums[rows])) / grains, 1)
        return bool(np.median(steps.prod(axis=1)) >= _PRECISE_STEPS)

    def _share_word(self, rows: Integers) -> bool:
        """Whether these rows, but for a grand total, have a word that no other row has."""
        alike = self._alike_in_label(rows[len(rows) // 2 :][:1].tolist())
        return any(np.isin(one[self._is_open[one]], rows).all() and len(one) >= len(rows) - 1 for one in alike)

    def _covers_table(self, rows: Integers, fits: Fits, sums: Sums) -> bool:
        """Whether nearly every row is in one of these totals, or they only complete a series that is known."""
        if not self._outline.is_whole and len(rows) > 1:
            return True
        covered = np.diff(sums.rows)[_within(fits.starts, fits.ends, len(self._is_total))].sum()
        return bool(
            covered >= sums.rows[-1] * (1 if len(rows) == 1 else 0.8) or np.isin(rows, self._like_totals()).all()
        )

    def _gap_score(self, rows: Integers) -> float:
        """How unlikely an ordinary row is to have the gaps that all these rows share."""
        gaps, others = self._entries.gaps, ~self._is_total
        others[rows] = False
        rates = (self._outline.gap_counts - gaps[~others].sum(axis=0) + 0.1) / (self._entries.sizes[others].sum() + 0.1)
        return float(np.minimum(-np.log10(rates[gaps[rows].all(axis=0)]), 1.5).sum())

    def _apart_score(self, rows: Integers) -> float:
        is_apart = self._entries.is_apart
        return 1.6 if is_apart[rows].all() and is_apart.sum() == len(rows) else 0

    def _own_cells(self, row: int, left_out: Flags) -> tuple[set[str], bool]:
        """A row's labels that it does not take from the rows beside it, and whether one is an id or a date."""
        is_data = ~left_out[max(0, row - 2 * EDGE_ROWS) : row + 2 * EDGE_ROWS]
        near = np.flatnonzero(is_data) + max(0, row - 2 * EDGE_ROWS)
        near = near[self._entries.sizes[near] > 0]
        beside = [*near[near < row][-1:], *near[near > row][:1]]
        taken = {"", "-", *(text for other in beside for text in self._outline.cells(other))}
        cells = zip(self._outline.cells(row), self._outline.columns.labels, self._entries.gaps[row], strict=False)
        own = [(text, bool(column.pattern) and not is_gap) for text, column, is_gap in cells if text not in taken]
        return {text for text, _ in own}, any(is_code for text, is_code in own if text.strip("*")) or self._counts_on(
            row, near
        )

    def _counts_on(self, row: int, near: Integers) -> bool:
        """Whether a column numbers the rows, and this one with them. Between rows, the numbers need only rise."""
        steps = np.diff(self._entries.sums[np.sort([*near, row])], axis=0)
        is_between = len(steps) > EDGE_ROWS and near[0] < row < near[-1]
        is_step = (steps > 0) & (steps % 1 == 0) if is_between else steps == 1
        return len(steps) > 2 and bool(is_step.all(axis=0).any())

    def _end_numbered_lines(self, rows: Integers, group_sizes: Integers) -> bool:
        """Whether each of these rows has the next line number of its group, as a receipt's payment does."""
        own, above, second_above = (self._entries.sums[np.maximum(rows - back, 0)] for back in range(3))
        is_next = (own - above == 1) & ((above - second_above == 1) | (group_sizes == 1)[:, None])
        return len(rows) > 1 and bool(is_next.all(axis=0).any())

    def _settle_by_label(self, adds_up: Flags) -> None:
        """`Total,3` under `North,1` and `South,2` adds up, but so might `East,3`. Total is also a brand."""
        says = _says_total(self._outline.labels)
        rows = np.flatnonzero(self._is_open)
        if (named := rows[says[rows]]).size > max(2, len(rows) / 2):
            return
        foot = self._foot(says)
        inner = {tuple(self._outline.cells(row)) for row in np.setdiff1d(named, foot)[-_MOST_NAMED:]}
        for row in named[-_MOST_NAMED:]:
            labels, is_identified = self._own_cells(row, says | self._is_total)
            if len(labels) > 1 or is_identified:
                continue
            has_gaps = self._gap_score(np.union1d([row], named[self._shapes[named] == self._shapes[row]])) >= 0.3
            is_at_foot = row == rows[-1] or row in foot
            closes_table = has_gaps and is_at_foot and tuple(self._outline.cells(row)) not in inner
            self._is_total[row] |= bool(adds_up[row] or closes_table)
            self._is_doubtful[row] |= has_gaps or is_at_foot
        if len(closing := foot[(says & self._is_total)[foot]]):
            self._is_total[foot[foot > closing[0]]] = True  # such as the tax between a subtotal and a total

    def _foot(self, says_total: Flags) -> Integers:
        """The last rows, as far as each is a total or has only a name and amounts where the others have more."""
        rows = np.flatnonzero(self._is_candidate)[-_LONGEST_FOOT:]
        start = len(rows)
        sizes = self._entries.sizes * ~(says_total | self._is_total)
        is_usually_filled = sizes @ self._entries.gaps < sizes.sum() / 2
        while start > 1 and self._outline.is_whole:
            row, gaps = rows[start - 1], self._entries.gaps[rows[start - 1]]
            own, is_identified = self._own_cells(row, says_total | self._is_total)
            is_bare = says_total[row] or sum(text not in ("", "-") for text in self._outline.cells(row)) <= 1
            is_sparse = (gaps & is_usually_filled).any()
            if not (self._is_total[row] or (is_bare and is_sparse and len(own) <= 1 and not is_identified)):
                break
            start -= 1
        return rows[start:]

    def _doubt_what_stands_out(self) -> None:
        """Marks rows that look like totals but do not add up, as when rows were deleted from a report."""
        self._is_doubtful[self._like_totals()] = True
        sizes = np.abs(np.nan_to_num(self._entries.sums))
        rows = np.flatnonzero(self._is_open)
        for group in self._alike_in_gaps():
            others = np.setdiff1d(rows, group)
            if not len(others) or self._is_added[group].all() or (gaps := self._gap_score(group)) < _TELLING_GAPS:
                continue
            # Totals are no more than their rows, and large where those have amounts: a credit is no total of debits.
            is_larger = np.median(sizes[group], axis=0) > np.quantile(sizes[others], 0.9, axis=0)
            is_large = len(group) <= len(others) and (is_larger & sizes[others].any(axis=0)).any()
            is_at_foot = group[0] > others[-1] and gaps > _SURE
            labels, is_identified = self._own_cells(group[-1], np.isin(np.arange(len(sizes)), group))
            if (is_large or is_at_foot) and len(labels) <= 1 and not is_identified:
                self._is_doubtful[group] = True
        closing = np.flatnonzero(self._is_total & ~self._heads_group)
        after = rows[rows > closing[-1]] if len(closing) > 1 and self._outline.is_whole else rows[:0]
        if 0 < len(after) < min(EDGE_ROWS, len(rows)):
            # Such as a net result, which is the difference of two totals.
            self._is_doubtful[after] |= [not self._own_cells(row, self._is_total)[1] for row in after]
        if len(rows) > EDGE_ROWS and self._outline.is_whole and not self._is_total[rows[-1] :].any():
            before = np.nan_to_num(self._entries.sums[: rows[-1]][~self._is_total[: rows[-1]]])
            last = self._entries.sums[rows[-1]]
            is_near = (np.abs(last - before.sum(axis=0)) < 0.1 * np.abs(last)) & (last > 2 * np.abs(before).max(axis=0))
            self._is_doubtful[rows[-1]] |= is_near.any()


def _within(starts: Integers, ends: Integers, length: int) -> Flags:
    steps = np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1)
    return steps.cumsum()[:-1] > 0


def _chain(values: Floats, unit: float, least_rows: int) -> list[int]:
    """The places of the values that add up all since the last such place, or several of those sums."""
    places: list[int] = []
    levels, rows = [0.0] * EDGE_ROWS, 0  # what a total of each depth would be
    hopeless = values.max(initial=0) - values[values < 0].sum()  # a running sum above this can meet no value
    for place in range(len(values)):
        value = float(values[place])
        depths = range(1, EDGE_ROWS) if places and not rows else range(rows >= least_rows)
        slack = 1e-6 + unit * 1.5 * math.sqrt(rows or min(place, _LONGEST_UNMARKED_GROUP))
        if value and (depth := next((one for one in depths if abs(levels[one] - value) <= slack), None)) is not None:
            places.append(place)
            levels, rows = [0.0] * (depth + 1) + levels[depth + 1 :], 0
        elif (rows := rows + 1) > _LONGEST_UNMARKED_GROUP or levels[0] > hopeless:
            break
        else:
            levels = [level + value for level in levels]
    return places
