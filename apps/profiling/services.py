from apps.accounts.models import User
from apps.audit import services as audit
from apps.core import vault
from apps.engine.profile.model import Profile
from apps.profiling.models import VALUES, ProfileRun
from apps.sources.columns import note_columns
from apps.sources.models import Snapshot, Table


def store_profile(table: Table, profile: Profile, snapshot: Snapshot | None, *, actor: User | None) -> ProfileRun:
    run = ProfileRun.objects.create(
        table=table,
        snapshot=snapshot,
        counts_json=profile.showing({}, masked=profile.sensitive_columns).model_dump_json(by_alias=True),
        sealed_values=vault.seal(VALUES.dump_json(profile.values()), snapshot.key) if snapshot else b"",
        requested_by=actor,
    )
    note_columns(table, profile.by_name, sensitive=profile.sensitive_columns)
    audit.record(
        "table.profiled",
        actor=actor,
        subject=table,
        rows=profile.row_count,
        columns=profile.column_count,
        snapshot=snapshot.fingerprint if snapshot else None,
    )
    return run
