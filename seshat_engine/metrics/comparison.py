"""Compares a metric's values with a reference: an independent figure or sheet."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Context, Decimal, localcontext
from typing import Literal

from seshat_engine.errors import InputError
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.fields import Fields
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.scope import ReferenceScope
from seshat_engine.record import Record

Key = tuple[date | None, tuple[str | None, ...]]  # a period's first day, and a value of each shared column
Band = Literal["exact", "within 1%", "within 5%", "within 10%", "beyond 10%", "only ours", "only theirs"]
BANDS: tuple[Band, ...] = ("exact", "within 1%", "within 5%", "within 10%", "beyond 10%", "only ours", "only theirs")
Closeness = Literal["exact", "close", "far", "nothing to compare"]
EXACT = Context(prec=200)  # the default rounds to 28 digits, and a column may hold 38

WIDEST_PERCENT = 1  # of a line's own figure; no tolerance allows more
NOTHING_TO_COMPARE = "There was nothing to compare: every figure is zero, or on one side only."

_LIMITS: dict[Band, int] = {"exact": 0, "within 1%": 1, "within 5%": 5, "within 10%": 10}
_MOST_LINES_KEPT = 500


class Tolerance(Record):
    size: Decimal = Decimal(0)
    is_percent: bool = False

    def __str__(self) -> str:
        return f"{self.size:,f}{'%' if self.is_percent else ''}" if self.size else "none"

    def allows(self, gap: Decimal, theirs: Decimal) -> bool:
        """An amount that is small for a sheet may still be many times one of its lines, so each has its own limit."""
        given = abs(theirs) * self.size / 100 if self.is_percent else self.size
        return abs(gap) <= min(given, abs(theirs) * WIDEST_PERCENT / 100)

    def is_wider_than(self, other: "Tolerance") -> bool:
        """An amount and a share cannot be ranked, so going from one to the other counts as widening."""
        return self.size > (other.size if self.is_percent == other.is_percent else 0)


class ReferenceFigure(Record):
    start: date | None = None
    labels: tuple[str | None, ...] = ()
    value: Decimal
    repeated: Decimal = Decimal(0)  # how much of it comes from lines that copy an earlier one


class Reference(ReferenceScope):
    """Independent figures, summed to the finest grain shared with the metric: one per period and set of labels."""

    entries: list[ReferenceFigure]
    notes: list[str] = []  # how a sheet was read

    @property
    def values(self) -> dict[Key, Decimal]:
        return {(entry.start, entry.labels): entry.value for entry in self.entries}

    @property
    def scope(self) -> ReferenceScope:
        return ReferenceScope(start=self.start, end=self.end, period=self.period, columns=self.columns)

    def require_valid(self, formula: MetricFormula, fields: Fields) -> None:
        for column in (None, *self.columns):
            query = Query(formula=formula, start=self.start, end=self.end, period=self.period, breakdown=column)
            query.require_valid(fields)


class Line(Record):
    start: date | None
    labels: tuple[str | None, ...]
    ours: Decimal | None
    theirs: Decimal | None
    gap: Decimal  # theirs minus ours
    band: Band

    @property
    def is_shared(self) -> bool:
        return self.ours is not None and self.theirs is not None


class Cause(Record):
    """One way in which the other figure may have been worked out differently."""

    kind: Literal["filter", "duplicates", "returns", "fills", "edges"]
    title: str
    amount: Decimal
    leaves: Decimal  # the gross gap that remains


class Diagnosis(Record):
    parts: list[Cause]  # each on top of those before it; with `unexplained` they add up to the net gap
    unexplained: Decimal
    unexplained_gross: Decimal
    unexplained_lines: list[Line]  # the widest gaps that the parts leave
    others: list[Cause]  # tried and left out, each on its own, the closest first


class ReferenceComparison(Record):
    ours: Decimal
    theirs: Decimal
    net_gap: Decimal
    gross_gap: Decimal
    bands: dict[Band, int]
    faults: list[str]  # why it does not match
    lines: list[Line]  # those on both sides, the widest gaps first
    lone_lines: list[Line]  # those on one side only, likewise
    diagnosis: Diagnosis | None = None

    @property
    def line_count(self) -> int:
        return sum(self.bands.values())

    @property
    def lone_count(self) -> int:
        return self.bands["only ours"] + self.bands["only theirs"]

    @property
    def shared_count(self) -> int:
        return self.line_count - self.lone_count

    @property
    def is_matched(self) -> bool:
        return not self.faults

    @property
    def closeness(self) -> Closeness:
        """How near the lines on both sides are, whatever the tolerance. Only the first two can be a match."""
        if self.shared_count == len(self.lines) and not _has_figures(self.lines):
            return "nothing to compare"
        if self.shared_count > sum(self.bands[band] for band, limit in _LIMITS.items() if limit <= WIDEST_PERCENT):
            return "far"
        return "close" if self.gross_gap else "exact"


def compare(ours: Mapping[Key, Decimal], theirs: Mapping[Key, Decimal], tolerance: Tolerance) -> ReferenceComparison:
    """Every line must be within the tolerance, and so must their gaps added without signs: errors never cancel."""
    with localcontext(EXACT):
        lines, zero = lines_of(ours, theirs), Decimal(0)
        return ReferenceComparison(
            ours=sum(ours.values(), zero),
            theirs=sum(theirs.values(), zero),
            net_gap=sum((line.gap for line in lines), zero),
            gross_gap=_gross_gap(lines),
            bands={band: sum(line.band == band for line in lines) for band in BANDS},
            faults=list(_faults(lines, tolerance)),
            lines=[line for line in lines if line.is_shared][:_MOST_LINES_KEPT],
            lone_lines=[line for line in lines if not line.is_shared][:_MOST_LINES_KEPT],
        )


def lines_of(ours: Mapping[Key, Decimal], theirs: Mapping[Key, Decimal]) -> list[Line]:
    """The widest gaps first."""
    with localcontext(EXACT):
        lines = [_line(key, ours.get(key), theirs.get(key)) for key in {**theirs, **ours}]
        return sorted(lines, key=lambda line: -abs(line.gap))


def require_meaningful(tolerance: Tolerance, reference: Reference) -> None:
    size = sum((abs(entry.value) for entry in reference.entries), Decimal(0))
    if not 0 <= tolerance.size <= (WIDEST_PERCENT if tolerance.is_percent else size * WIDEST_PERCENT / 100):
        raise InputError(f"Give a tolerance from 0 to {WIDEST_PERCENT}% of the reference. More would prove nothing.")


def _line(key: Key, ours: Decimal | None, theirs: Decimal | None) -> Line:
    gap = (theirs or Decimal(0)) - (ours or Decimal(0))
    band: Band = "only theirs" if ours is None else "only ours"
    if ours is not None and theirs is not None:
        band = next((name for name, limit in _LIMITS.items() if 100 * abs(gap) <= limit * abs(theirs)), "beyond 10%")
    return Line(start=key[0], labels=key[1], ours=ours, theirs=theirs, gap=gap, band=band)


def _gross_gap(lines: Sequence[Line]) -> Decimal:
    return sum((abs(line.gap) for line in lines), Decimal(0))


def _has_figures(lines: Sequence[Line]) -> bool:
    return any(line.is_shared and (line.ours or line.theirs) for line in lines)


def _faults(lines: Sequence[Line], tolerance: Tolerance) -> Iterator[str]:
    if all(line.ours is None for line in lines):
        yield "The metric has no value for these dates."
        return
    if not any(line.gap for line in lines) and not _has_figures(lines):
        yield NOTHING_TO_COMPARE
    beyond = "by more than the tolerance" if tolerance.size else "and no tolerance was given"
    if tolerance.size and not tolerance.is_percent:
        beyond += f", or than {WIDEST_PERCENT}% of their figure"
    wide = sum(line.is_shared and not tolerance.allows(line.gap, line.theirs or Decimal(0)) for line in lines)
    if wide and len(lines) == 1:
        yield f"The two figures differ {beyond}."
    elif wide:
        yield f"{wide:,} of {len(lines):,} lines {'differs' if wide == 1 else 'differ'} {beyond}."
    if lone := sum(bool(line.gap) and not line.is_shared for line in lines):
        yield f"{lone:,} {'line is' if lone == 1 else 'lines are'} on one side only."
    size = sum((abs(line.theirs) for line in lines if line.theirs), Decimal(0))
    if not (wide or lone or tolerance.allows(_gross_gap(lines), size)):
        yield "Each line is within the tolerance, but the gross gap is not."
