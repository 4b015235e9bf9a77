"""What the profile measured about one column, to sit beside a choice."""

from dataclasses import dataclass
from functools import cached_property

from apps.chain.pages.steps.ledger import LedgerCount
from apps.chain.pages.steps.links import source_rows_url
from apps.workflow.state import TableState
from seshat_engine.maps import facts
from seshat_engine.plurals import counted
from seshat_engine.profile.model import ColumnProfile
from seshat_engine.profile.query import RowsKind

_MOST_VALUES, _MOST_SHOWN_AS_A_LIST, _CHART_HEIGHT = 8, 12, 56


@dataclass(frozen=True)
class Bar:
    value: str | None  # None for blanks
    rows: int
    url: str
    is_missing: bool


@dataclass(frozen=True)
class Pillar:
    label: str
    url: str
    x: str
    width: str
    y: int
    height: int


@dataclass(frozen=True)
class ColumnEvidence:
    state: TableState
    found: ColumnProfile

    @property
    def is_masked(self) -> bool:
        return self.found.name in self.state.memo.masked

    @property
    def shape(self) -> str:
        return facts.shape_fact(self.state.counts, self.found)

    @cached_property
    def bars(self) -> list[Bar]:
        found = self.found
        top = found.values.top[:_MOST_VALUES] if found.values and not self.pillars else []
        bars = [
            Bar(one.value, one.count, self._url("top_value", rank), False)
            for rank, one in enumerate(top)
            if one.value not in found.placeholders
        ]
        for rank, (text, rows) in enumerate(found.placeholders.items()):
            bars.append(Bar(text, rows, self._url("placeholder", rank), True))
        if blanks := facts.blanks(found):
            bars.append(Bar(None, blanks, self._url("blank"), True))
        return sorted(bars, key=lambda bar: -bar.rows)

    @property
    def longest(self) -> int:
        """The row count of a full-width bar: all rows if there is a histogram or a mask, else the largest bar's."""
        return (self.state.counts.row_count or 0) if self.pillars or self.is_masked else self.bars[0].rows

    @cached_property
    def pillars(self) -> list[Pillar]:
        """A histogram's bars, if there are too many distinct values for a list to be useful."""
        is_varied = (self.found.distinct_values or 0) > _MOST_SHOWN_AS_A_LIST
        bins = self.found.values.histogram if self.found.values and is_varied else []
        tallest, pillars = max((one.count for one in bins), default=0), []
        for rank, one in enumerate(bins):
            if one.count:
                height, width = max(_CHART_HEIGHT * one.count // tallest, 2), 100 / len(bins)
                label = f"{one.low} to {one.high}: {counted(one.count, 'row')}"
                x, drawn = f"{rank * width:.2f}%", f"{0.9 * width:.2f}%"
                pillars.append(Pillar(label, self._url("bin", rank), x, drawn, _CHART_HEIGHT - height, height))
        return pillars

    @property
    def findings(self) -> list[LedgerCount]:
        found = self.found
        counts: list[tuple[str, int, RowsKind]] = [
            ("Do not fit the nearest type", found.misfit_rows, "misfits"),
            ("Start with a zero", found.leading_zero_rows, "leading_zeros"),
            ("Negative", found.negative_rows, "negative"),
            ("Far outside the usual range", found.outlier_rows, "outliers"),
            ("Differ only by letter case", found.case_variant_rows, "case_variants"),
            ("Have hidden spaces", found.hidden_whitespace_rows, "whitespace"),
            ("Have garbled letters", found.mojibake_rows, "mojibake"),
        ]
        return [LedgerCount(label, rows, self._url(kind)) for label, rows, kind in counts if rows]

    def _url(self, kind: RowsKind, rank: int | None = None) -> str:
        return source_rows_url(self.state, kind, self.found.name, rank=rank)
