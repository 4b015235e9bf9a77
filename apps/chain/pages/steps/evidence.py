"""What the profile measured about one column, to sit beside a choice."""

from dataclasses import dataclass
from functools import cached_property

from apps.chain.pages.steps.ledger import LedgerCount
from apps.chain.pages.steps.links import source_rows_url
from apps.workflow.state import TableState
from seshat_engine.maps import profile_facts
from seshat_engine.plurals import counted
from seshat_engine.profile.model import ColumnProfile
from seshat_engine.profile.query import RowsKind

_MAX_VALUES, _MAX_SHOWN_AS_A_LIST, _CHART_HEIGHT = 8, 12, 56


@dataclass(frozen=True)
class ValueBar:
    value: str | None  # None for blanks
    rows: int
    url: str
    is_missing: bool


@dataclass(frozen=True)
class HistogramBar:
    label: str
    url: str
    x: str
    width: str
    y: int
    height: int


@dataclass(frozen=True)
class ColumnEvidence:
    state: TableState
    stats: ColumnProfile

    @property
    def is_masked(self) -> bool:
        return self.stats.name in self.state.masked

    @property
    def shape(self) -> str:
        return profile_facts.shape_fact(self.state.counts, self.stats)

    @cached_property
    def bars(self) -> list[ValueBar]:
        stats = self.stats
        top = stats.values.top[:_MAX_VALUES] if stats.values and not self.histogram else []
        bars = [
            ValueBar(one.value, one.count, self._url("top_value", rank), False)
            for rank, one in enumerate(top)
            if one.value not in stats.placeholders
        ]
        for rank, (text, rows) in enumerate(stats.placeholders.items()):
            bars.append(ValueBar(text, rows, self._url("placeholder", rank), True))
        if blanks := profile_facts.blank_rows(stats):
            bars.append(ValueBar(None, blanks, self._url("blank"), True))
        return sorted(bars, key=lambda bar: -bar.rows)

    @property
    def longest(self) -> int:
        """The row count of a full-width bar: all rows if there is a histogram or a mask, else the largest bar's."""
        return (self.state.counts.row_count or 0) if self.histogram or self.is_masked else self.bars[0].rows

    @cached_property
    def histogram(self) -> list[HistogramBar]:
        """A histogram's bars, if there are too many distinct values for a list to be useful."""
        is_varied = (self.stats.distinct_values or 0) > _MAX_SHOWN_AS_A_LIST
        bins = self.stats.values.histogram if self.stats.values and is_varied else []
        tallest, histogram = max((one.count for one in bins), default=0), []
        for rank, one in enumerate(bins):
            if one.count:
                height, width = max(_CHART_HEIGHT * one.count // tallest, 2), 100 / len(bins)
                label = f"{one.low} to {one.high}: {counted(one.count, 'row')}"
                x, drawn = f"{rank * width:.2f}%", f"{0.9 * width:.2f}%"
                histogram.append(HistogramBar(label, self._url("bin", rank), x, drawn, _CHART_HEIGHT - height, height))
        return histogram

    @property
    def findings(self) -> list[LedgerCount]:
        stats = self.stats
        counts: list[tuple[str, int, RowsKind]] = [
            ("Do not fit the nearest type", stats.misfit_rows, "misfits"),
            ("Start with a zero", stats.leading_zero_rows, "leading_zeros"),
            ("Negative", stats.negative_rows, "negative"),
            ("Far outside the usual range", stats.outlier_rows, "outliers"),
            ("Differ only by letter case", stats.case_variant_rows, "case_variants"),
            ("Have hidden spaces", stats.hidden_whitespace_rows, "whitespace"),
            ("Have garbled letters", stats.mojibake_rows, "mojibake"),
        ]
        return [LedgerCount(label, rows, self._url(kind)) for label, rows, kind in counts if rows]

    def _url(self, kind: RowsKind, rank: int | None = None) -> str:
        return source_rows_url(self.state, kind, self.stats.name, rank=rank)
