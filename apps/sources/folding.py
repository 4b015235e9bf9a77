"""A table's deliveries as one source."""

from collections.abc import Sequence

from apps.sources.holdings import Holdings
from apps.sources.models import Table
from apps.sources.readings import rows_of
from seshat_engine.dryrun.periods import Period, ReplacedPeriod, WithoutPeriods
from seshat_engine.progress import Progress
from seshat_engine.readers.stored_files import StoredFile, fold_stored
from seshat_engine.source import Source

Renames = Sequence[tuple[str, str]]


def renames_of(table: Table) -> Renames:
    return list(table.renames.values_list("old", "new"))


def source_of(holdings: Holdings, renames: Renames, progress: Progress) -> Source:
    files = []
    for done, upload in enumerate(uploads := list(holdings.uploads)):
        progress.report("Opening the files", done, len(uploads))
        files.append(StoredFile(rows_of(upload, progress), upload.delivery.number or 1))
    folded = fold_stored(files, renames=renames, added=holdings.table.added_columns)
    replaced = [
        ReplacedPeriod(Period.model_validate(one.period), one.number or 1) for one in holdings.in_effect if one.period
    ]
    row_counts = [part.row_count for file in files for part in file.rows.info.parts]
    return WithoutPeriods(folded, row_counts, replaced, renames) if replaced else folded
