"""An independent figure, and how a metric's values stand against it."""

from collections.abc import Mapping
from datetime import date
from decimal import Context, Decimal, localcontext
from typing import Literal

from apps.engine.errors import InputError
from apps.engine.metrics.definitions import Formula
from apps.engine.metrics.fields import Fields
from apps.engine.metrics.results import Query
from apps.engine.metrics.scope import Scope
from apps.engine.record import Record

Key = tuple[date | None, tuple[str | None, ...]]  # a period's first day, and a value of each shared column
Band = Literal["exact", "within 1%", "within 5%", "within 10%", "beyond 10%", "only ours", "only theirs"]
BANDS: tuple[Band, ...] = ("exact", "within 1%", "within 5%", "within 10%", "beyond 10%", "only ours", "only theirs")
EXACT = Context(prec=200)  # the default rounds to 28 digits, and a column may hold 38

_LIMITS: dict[Band, int] = {"exact": 0, "within 1%": 1, "within 5%": 5, "within 10%": 10}
_MOST_LINES_KEPT = 500


class Tolerance(Record):
    size: Decimal = Decimal(0)
    is_percent: bool = False

    def __str__(self) -> str:
        return f"{self.size:,f}{'%' * self.is_percent}" if self.size else "none"

    def allows(self, gap: Decimal, theirs: Decimal) -> bool:
        return abs(gap) <= (abs(theirs) * self.size / 100 if self.is_percent else self.size)


class Entry(Record):
    start: date | None = None
    labels: tuple[str | None, ...] = ()
    value: Decimal
    repeated: Decimal = Decimal(0)  # how much of it comes from lines that copy an earlier one


class Reference(Scope):
    """Already at the finest grain that it shares with the metric: one entry for each period and set of labels."""

    entries: list[Entry]
    notes: list[str] = []  # how a sheet was read

    @property
    def values(self) -> dict[Key, Decimal]:
        return {(entry.start, entry.labels): entry.value for entry in self.entries}

    @property
    def scope(self) -> Scope:
        return Scope(start=self.start, end=self.end, period=self.period, columns=self.columns)

    def require_sound(self, formula: Formula, fields: Fields) -> None:
        for column in (None, *self.columns):
            query = Query(formula=formula, start=self.start, end=self.end, period=self.period, breakdown=column)
            query.require_sound(fields)


class Line(Record):
    start: date | None
    labels: tuple[str | None, ...]
    ours: Decimal | None
    theirs: Decimal | None
    gap: Decimal  # theirs minus ours
    band: Band


class Cause(Record):
    """One way in which the other figure may have been worked out differently."""

    kind: Literal["filter", "duplicates", "returns", "fills", "edges"]
    title: str
    amount: Decimal
    leaves: Decimal  # of the gross gap


class Diagnosis(Record):
    parts: list[Cause]  # each on top of those before it; with `unexplained` they add up to the net gap
    unexplained: Decimal
    unexplained_gross: Decimal
    others: list[Cause]  # tried and left out, each on its own, the closest first


class Comparison(Record):
    ours: Decimal
    theirs: Decimal
    net_gap: Decimal
    gross_gap: Decimal
    bands: dict[Band, int]
    is_matched: bool
    lines: list[Line]  # the widest gaps first
    diagnosis: Diagnosis | None = None

    @property
    def line_count(self) -> int:
        return sum(self.bands.values())


def compare(ours: Mapping[Key, Decimal], theirs: Mapping[Key, Decimal], tolerance: Tolerance) -> Comparison:
    """Every line must be within the tolerance, and so must their gaps added without signs: errors never cancel."""
    with localcontext(EXACT):
        lines = [_line(key, ours.get(key), theirs.get(key)) for key in {**theirs, **ours}]
        gross, zero = sum((abs(line.gap) for line in lines), Decimal(0)), Decimal(0)
        fits = all(_fits(line, tolerance) for line in lines)
        return Comparison(
            ours=sum(ours.values(), zero),
            theirs=sum(theirs.values(), zero),
            net_gap=sum((line.gap for line in lines), zero),
            gross_gap=gross,
            bands={band: sum(line.band == band for line in lines) for band in BANDS},
            is_matched=bool(ours) and fits and tolerance.allows(gross, sum(map(abs, theirs.values()), zero)),
            lines=sorted(lines, key=lambda line: -abs(line.gap))[:_MOST_LINES_KEPT],
        )


def require_meaningful(tolerance: Tolerance, reference: Reference) -> None:
    size = sum((abs(entry.value) for entry in reference.entries), Decimal(0))
    if not 0 <= tolerance.size <= (10 if tolerance.is_percent else size / 10):
        raise InputError("Give a tolerance from 0 to 10% of the reference. Anything wider would prove nothing.")


def _line(key: Key, ours: Decimal | None, theirs: Decimal | None) -> Line:
    gap = (theirs or Decimal(0)) - (ours or Decimal(0))
    band: Band = "only theirs" if ours is None else "only ours"
    if ours is not None and theirs is not None:
        band = next((name for name, limit in _LIMITS.items() if 100 * abs(gap) <= limit * abs(theirs)), "beyond 10%")
    return Line(start=key[0], labels=key[1], ours=ours, theirs=theirs, gap=gap, band=band)


def _fits(line: Line, tolerance: Tolerance) -> bool:
    if line.ours is None or line.theirs is None:
        return not line.gap
    return tolerance.allows(line.gap, line.theirs)
