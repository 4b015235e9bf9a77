"""Carries the masks of removed tables over to their data, should it come back.

Their rows are gone, so no value can be compared. What is left to go by is the file's digest, the header and the id.
"""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from apps.chain.services.hold_sources import PersonalFlags
from apps.profiling.models import ProfileRun
from apps.sources.models import KnownColumn, Table, Upload
from apps.workflow.state import TableState
from seshat_engine.profile.holds.headers import is_same_header
from seshat_engine.profile.holds.returning import returning_columns
from seshat_engine.profile.model import Profile

REASON = "It seems to hold the data of a column that was masked in a table which has been removed."


def reasons_to_hold(state: TableState, profile: Profile, fingerprint: str) -> dict[str, str]:
    """For the columns that nothing else has flagged, here or in the new profile."""
    flagged = PersonalFlags.of(state).flagged | profile.sensitive_columns
    return dict.fromkeys(sorted(set(_returning(state, profile, fingerprint)) - flagged), REASON)


def _returning(state: TableState, profile: Profile, fingerprint: str) -> Iterator[str]:
    has_masks = Exists(KnownColumn.objects.filter(table=OuterRef("pk"), is_sensitive=True))
    last = state.draft.run if state.is_profiled and state.draft.run.snapshot else None
    arrived = Upload.objects.filter(delivery__meant_for=state.table, delivery__number__isnull=False).exclude(digest="")
    if last and last.snapshot:
        arrived = arrived.exclude(delivery__number__in=last.snapshot.delivery_numbers, delivery__corrects=None)
    digests = arrived.values("digest")
    for removed in Table.with_removed.filter(has_masks).exclude(former_id=""):
        has_its_file = Upload.objects.filter(delivery__meant_for=removed, digest__in=digests).exists()
        is_same_data = has_its_file or removed.snapshots.filter(fingerprint=fingerprint).exists()
        for run in _one_for_each_header(removed):
            old, new = run.counts.by_name, profile.by_name
            is_alike = is_same_data or (is_same_header(old, new) and is_same_header(new, old))
            if is_alike or removed.former_id == state.table.pk:
                flags = PersonalFlags.of(TableState(removed))
                found = returning_columns(run.counts, flags.flagged - flags.cleared, profile, may_be_renamed=is_alike)
                # A likeness says nothing new about a column that this table had already.
                yield from found if is_same_data or last is None else found - last.counts.by_name.keys()


def _one_for_each_header(table: Table) -> list[ProfileRun]:
    runs = table.profile_runs.defer("sealed_values", "drift_json").iterator(chunk_size=20)
    return list({tuple(run.counts.by_name): run for run in runs}.values())
