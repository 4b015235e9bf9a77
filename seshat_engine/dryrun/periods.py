"""A period that a later delivery replaces, and a table's files without the rows that such periods took out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seshat_engine.dryrun.typed_rows import evaluating_rows
from seshat_engine.maps import rules
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.rules.cast import resolve_cast
from seshat_engine.maps.types import TEXT, parse_type
from seshat_engine.plurals import counted
from seshat_engine.progress import Progress
from seshat_engine.readers.folding import FoldedFiles, after_renames, match_names, own_name
from seshat_engine.record import Record
from seshat_engine.source import SourceInfo

_Days = NDArray[np.datetime64]


class DayReading(Record):
    """How a source column's texts are read as days. It is a copy, so that no later edit of the map moves a row."""

    column: str
    silver_type: str
    date_format: str | None = None
    time_zone: str | None = None
    plain_digits: bool = False
    unwrap_text: bool = False
    day_zone: str = "UTC"  # where a timestamptz is read as a day

    def days_of(self, texts: pa.Array) -> _Days:
        """Not a time, where a text is blank or no date."""
        spelling = self.model_dump(exclude={"column", "day_zone"})
        column = Column(source_name="day", **spelling)
        cast = resolve_cast(column, parse_type(self.silver_type) or TEXT)
        rule, coded = rules.Cleaned(rules.Text.of("day", column), cast=cast), texts.dictionary_encode("encode")
        with evaluating_rows([{"day": text} for text in coded.dictionary.to_pylist()], []) as data:
            vector = data.vector(rule)
        moments = vector.values
        if cast.type.kind == "timestamptz":
            moments = pc.local_timestamp(moments.cast(pa.timestamp("us", self.day_zone)))
        days: _Days = moments.cast(pa.date32()).to_numpy(zero_copy_only=False)[vector.codes][coded.indices.to_numpy()]
        return days


class Period(DayReading):
    first: date
    last: date
    files: list[str] = []  # with any named, only the rows of files with these names are replaced

    def covers_file(self, name: str) -> bool:
        """A store's file may have come in a zip's folder, and now comes alone."""
        own = own_name(name)
        return not self.files or own in self.files or own.rpartition("/")[2] in self.files


def day_readings(source_map: SourceMap, landed: Sequence[str]) -> list[DayReading]:
    """Those of the source columns that the map reads as days, the calendar's first."""
    plan, _ = resolve(source_map, landed)
    entries, names = {column.rename_to: column for column in source_map.kept}, set(landed)
    dated = [one for one in plan.columns if one.rule.type.has_day and not one.is_derived and one.source in names]
    return [
        DayReading(
            column=entries[one.name].source_name,
            day_zone=plan.calendar_zone,
            **entries[one.name].model_dump(include=DayReading.model_fields.keys() - {"column", "day_zone"}),
        )
        for one in sorted(dated, key=lambda one: one != plan.fact_date)
    ]


@dataclass(frozen=True)
class ReplacedPeriod:
    period: Period
    delivery: int  # it takes rows out of the deliveries before this one


class WithoutPeriods:
    """A source. `row_counts` gives each file's rows, and `renames` leads from a period's column to today's name."""

    def __init__(
        self,
        folded: FoldedFiles,
        row_counts: Sequence[int],
        replaced: Sequence[ReplacedPeriod],
        renames: Sequence[tuple[str, str]] = (),
    ) -> None:
        self._folded, self._ends = folded, np.cumsum(row_counts)
        self._taken_out = np.zeros(len(row_counts), np.int64)
        self._by_reading: dict[DayReading, list[tuple[Period, NDArray[np.bool_]]]] = {}
        for one in replaced:
            period = one.period
            [name] = match_names(after_renames([period.column], renames), folded.names)
            applies = [file.delivery < one.delivery and period.covers_file(file.name) for file in folded.files]
            if name in folded.names and any(applies):
                reading = DayReading.model_validate(period.to_plain() | {"column": name})
                self._by_reading.setdefault(reading, []).append((period, np.array(applies)))

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        done = 0
        for batch in self._folded.batches(progress):
            files = np.searchsorted(self._ends, np.arange(done, done + len(batch)), side="right")
            is_replaced, done = np.zeros(len(batch), np.bool_), done + len(batch)
            for reading, periods in self._by_reading.items():
                days = reading.days_of(batch.column(self._folded.names.index(reading.column)))
                for period, applies in periods:
                    is_replaced |= (
                        applies[files] & (days >= np.datetime64(period.first)) & (days <= np.datetime64(period.last))
                    )
            self._taken_out += np.bincount(files[is_replaced], minlength=len(self._ends))
            yield batch.filter(~is_replaced) if is_replaced.any() else batch

    @property
    def info(self) -> SourceInfo:
        info, total = self._folded.info, int(self._taken_out.sum())
        parts = [
            part.model_copy(update={"row_count": part.row_count - int(taken_out)})
            for part, taken_out in zip(info.parts, self._taken_out, strict=True)
        ]
        notices = [f"Left out {counted(total)} of periods that later deliveries replaced."] if total else []
        return info.model_copy(update={"parts": parts, "notices": [*info.notices, *notices]})
