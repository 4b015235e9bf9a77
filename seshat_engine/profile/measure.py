"""Computes a snapshot's profile."""

import threading
from collections.abc import Callable, Sequence

from seshat_engine import duck
from seshat_engine.profile import dependencies, identities, keys, structure
from seshat_engine.profile.coded import read_coded
from seshat_engine.profile.columns import MeasuredColumn, describe_unmeasured, measure_column
from seshat_engine.profile.copies import find_near_copies
from seshat_engine.profile.counters import business_keys, find_row_counters
from seshat_engine.profile.far_dates import find_far_dates
from seshat_engine.profile.file_differences import NEWEST_FILES, find_part_differences
from seshat_engine.profile.freshness import find_freshness
from seshat_engine.profile.model import Profile
from seshat_engine.profile.parallel import WorkerPool, worker_pool
from seshat_engine.profile.personal import propagate_pii
from seshat_engine.profile.repeated_amounts import find_repeated_amounts
from seshat_engine.profile.returns import find_returns_candidates
from seshat_engine.profile.types import CellOrigin
from seshat_engine.progress import SILENT, Progress
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.source import SourceColumn, SourceInfo


def profile_snapshot(
    snapshot: SnapshotFile, *, pk: Sequence[str] | None = None, progress: Progress = SILENT
) -> Profile:
    """The whole profile, values included. Mask it with `Profile.with_values` before anyone sees it."""
    info = snapshot.info
    key = keys.key_positions(snapshot, pk) if pk else []
    with worker_pool(snapshot.row_count, progress) as workers:
        readable = [position for position, column in enumerate(info.columns) if column.readable]
        columns = measure_columns(snapshot, readable, workers)
        measured = {column.position: column for column in columns}
        profile = Profile(
            table=info.label,
            kind=info.kind,
            row_count=snapshot.row_count,
            column_count=len(info.columns),
            columns=[
                measured[position].profile if column.readable else describe_unmeasured(column)
                for position, column in enumerate(info.columns)
            ],
            pk=keys.key_proof([measured[position].coded for position in key]) if key else None,
            duplicate_rows=0 if columns else None,
            parts=info.parts,
            rows_set_aside=info.rows_set_aside,
            notices=info.notices,
            warnings=info.warnings,
        )
        return _with_findings(profile, columns, workers) if columns and snapshot.row_count else profile


def scaffold_profile(table: str, column_names: Sequence[str]) -> Profile:
    """A profile for a table with no data yet: nothing is counted, and proposals come from the names alone."""
    columns = [describe_unmeasured(SourceColumn(name=name)) for name in column_names]
    return Profile(table=table, column_count=len(columns), columns=propagate_pii(columns, []))


def profile_columns(snapshot: SnapshotFile, progress: Progress = SILENT) -> Profile:
    """What each column says on its own: no key, copy or other finding that takes several."""
    info = snapshot.info
    with worker_pool(snapshot.row_count, progress) as workers:
        readable = [position for position, column in enumerate(info.columns) if column.readable]
        columns = [one.profile for one in measure_columns(snapshot, readable, workers)]
    return Profile(
        table=info.label, kind=info.kind, row_count=snapshot.row_count, column_count=len(columns), columns=columns
    )


def measure_columns(snapshot: SnapshotFile, positions: Sequence[int], workers: WorkerPool) -> list[MeasuredColumn]:
    thread_state = threading.local()  # a Parquet reader serves one thread
    with duck.connect() as database:

        def measure(position: int) -> MeasuredColumn:
            if not hasattr(thread_state, "file"):
                thread_state.file = snapshot.open(as_dictionary=positions)
            coded = read_coded(snapshot, position, thread_state.file)
            return measure_column(position, coded, database, _origin_of(coded.source, snapshot.info))

        return workers.map("Measuring columns", measure, positions)


def _origin_of(column: SourceColumn, info: SourceInfo) -> CellOrigin:
    return "numbers" if column.name in info.number_columns else "workbook" if info.kind == "excel" else "text"


def _with_findings(profile: Profile, columns: list[MeasuredColumn], workers: WorkerPool) -> Profile:
    row_count = len(columns[0].coded.codes)
    found_keys, tried_all_keys = keys.find_keys(columns, row_count, workers.progress)
    named = structure.named_pairs(columns)
    found_dependencies, tried_all_pairs = dependencies.find_dependencies(columns, named, workers)
    formulas, tried_all_numbers = identities.find_identities(columns, workers)
    copies = find_near_copies(columns)
    searches: dict[str, Callable[[], object]] = {
        "duplicate_rows": lambda: 0 if found_keys else keys.count_duplicates([column.coded for column in columns]),
        "near_keys": lambda: keys.find_near_keys(columns, found_keys, row_count),
        "far_dates": lambda: find_far_dates(columns),
        "entities": lambda: structure.find_entities(columns),
        "code_labels": lambda: structure.find_code_labels(columns, named, found_dependencies, copies),
        "hierarchies": lambda: structure.find_hierarchies(columns, found_dependencies),
        "returns_candidates": lambda: find_returns_candidates(columns),
        "freshness": lambda: find_freshness(columns),
        "part_differences": lambda: find_part_differences(columns, profile.parts),
    }
    findings = workers.map("Comparing columns", lambda search: search(), list(searches.values()))
    keys_settled = tried_all_keys or found_keys
    limits = [
        (keys_settled, "Only the likeliest sets of columns were tried as keys. Any other can be proved."),
        (len(profile.parts) <= NEWEST_FILES, f"The newest {NEWEST_FILES} files were compared with the rest."),
        (tried_all_pairs, "There are too many dependencies to list, so only the likeliest were measured."),
        (tried_all_numbers, f"Identities were sought among {identities.MOST_COLUMNS} of the columns of numbers."),
    ]
    profile = profile.model_copy(
        update={
            **dict(zip(searches, findings, strict=True)),
            "columns": propagate_pii(profile.columns, copies),
            "near_copies": copies,
            "keys": [[column.name for column in key] for key in found_keys],
            "dependencies": found_dependencies,
            "identities": formulas,
            "notices": [*profile.notices, *(notice for is_complete, notice in limits if not is_complete)],
        }
    )
    return _with_business_findings(profile, columns)


def _with_business_findings(profile: Profile, columns: list[MeasuredColumn]) -> Profile:
    """Adds what shows once row counters and the loader's columns are set aside."""
    counters = find_row_counters(columns, profile)
    business = [column for column in columns if column not in counters and column.role != "loader"]
    found: dict[str, object] = {
        "row_counters": [column.name for column in counters],
        "repeated_amounts": find_repeated_amounts(business, profile.identities),
    }
    if 0 < len(business) < len(columns):
        found["alike_rows"] = keys.count_duplicates([column.coded for column in business])
    if business and counters:
        found |= business_keys(business, profile)
    return profile.model_copy(update=found)
