"""The reasons for calling a renamed column personal that its earlier rows gave already."""

from collections.abc import Collection

from seshat_engine.profile.measure import measure_columns
from seshat_engine.profile.model import Profile
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.parallel import worker_pool
from seshat_engine.profile.personal import from_name
from seshat_engine.progress import SILENT
from seshat_engine.snapshot import SnapshotFile


def with_reasons_in_values(profile: Profile, rows: SnapshotFile, names: Collection[str]) -> Profile:
    """Adds what these columns' values say of personal data. Under a telling name they were never asked.

    So e-mail addresses are no new reason when `E-mail` becomes `Contact`. What a new name says is left out, as that is.
    """
    positions = [rows.positions[name] for name in names if name in rows.positions and profile.by_name[name].readable]
    with worker_pool(rows.row_count, SILENT) as workers:
        measured = [one.profile for one in measure_columns(rows, positions, workers)]
    found = {one.name: one.pii_reason for one in measured if one.pii_reason != from_name(ColumnName(one.name))[1]}
    return profile.with_columns(
        [
            one.model_copy(update={"pii_reason": f"{one.pii_reason} {found[one.name]}"}) if one.name in found else one
            for one in profile.columns
        ]
    )
