"""The first rows of an upload. No profile exists yet, so they are searched for personal data here."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import pyarrow as pa

from apps.sources.deliveries import file_and_options
from apps.sources.models import Upload
from seshat_engine.profile.measure import measure_columns
from seshat_engine.profile.model import ColumnProfile, Profile
from seshat_engine.profile.parallel import worker_pool
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.batching import text_batch
from seshat_engine.readers.files import FilePreview, preview
from seshat_engine.snapshot import SnapshotFile, temporary_snapshot
from seshat_engine.source import SourceColumn, SourceInfo

_COLUMNS_SHOWN = 40

FindMasked = Callable[[Profile, SnapshotFile], Collection[str]]


@dataclass(frozen=True)
class MaskedPreview:
    file: FilePreview  # without its rows
    columns: list[tuple[str, bool]]  # each name, and whether it is masked
    rows: list[list[tuple[str | None, bool]]]  # each cell, and whether it is masked

    @property
    def masked(self) -> list[str]:
        return [name for name, is_masked in self.columns if is_masked]

    @property
    def further_names(self) -> list[str]:
        return self.file.header[len(self.columns) :]


def masked_preview(upload: Upload, find_masked: FindMasked) -> MaskedPreview:
    """`find_masked` names the columns to mask besides those that look personal by themselves."""
    file = preview(*file_and_options(upload))
    names = file.header[:_COLUMNS_SHOWN]
    hidden = _personal_columns(_FirstRows(names, file), file.header, find_masked)
    rows = [
        [(None, True) if name in hidden else (cell, False) for name, cell in zip(names, row, strict=False)]
        for row in file.rows
    ]
    return MaskedPreview(file.model_copy(update={"rows": []}), [(name, name in hidden) for name in names], rows)


class _FirstRows:
    def __init__(self, names: list[str], file: FilePreview) -> None:
        self._rows = file.rows
        self.info = SourceInfo(label="", kind=file.kind, columns=[SourceColumn(name=name) for name in names])

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        positions = range(len(self.info.columns))
        yield text_batch([pa.array([row[position] for row in self._rows], pa.string()) for position in positions])


def _personal_columns(source: _FirstRows, header: list[str], find_masked: FindMasked) -> set[str]:
    """Finds personal columns with the profiler's own rules, which need a snapshot."""
    with temporary_snapshot(source) as snapshot, worker_pool(snapshot.row_count, SILENT) as work:
        columns = [one.profile for one in measure_columns(snapshot, range(len(source.info.columns)), work)]
        columns += [ColumnProfile(name=name) for name in header[len(columns) :]]
        profile = Profile(table="", row_count=snapshot.row_count, column_count=len(columns), columns=columns)
        return {*profile.sensitive_columns, *find_masked(profile, snapshot)}
