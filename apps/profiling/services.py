from collections.abc import Collection, Mapping

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core import vault
from apps.profiling.models import DRIFT, VALUES, ProfileRun
from apps.sources.columns import record_columns, sensitive_columns
from apps.sources.models import Snapshot, Table
from seshat_engine.profile.drift import Drift, find_drift
from seshat_engine.profile.model import Profile
from seshat_engine.profile.renaming import renamed_profile


def store_profile(
    table: Table,
    profile: Profile,
    snapshot: Snapshot | None,
    *,
    actor: User | None,
    renamed: Mapping[str, str] | None = None,
) -> ProfileRun:
    """`renamed` gives the new name of each column that was declared a rename."""
    record_columns(table, profile.by_name, sensitive=profile.sensitive_columns)
    run = ProfileRun.objects.create(
        table=table,
        snapshot=snapshot,
        counts_json=counts_json(profile),
        sealed_values=vault.seal(VALUES.dump_json(profile.values()), snapshot.key) if snapshot else b"",
        drift_json=DRIFT.dump_json(_drift_since_last_run(profile, table, renamed or {})).decode(),
        requested_by=actor,
    )
    audit.record(
        "table.profiled",
        actor=actor,
        subject=table,
        rows=profile.row_count,
        columns=profile.column_count,
        snapshot=snapshot.fingerprint if snapshot else None,
    )
    return run


def amend_counts(run: ProfileRun, counts: Profile) -> None:
    run.counts_json = counts_json(counts)
    run.counts = Profile.model_validate_json(run.counts_json)
    run.save(update_fields=["counts_json"])
    run.unpivoted.all().delete()  # they repeat its names and verdicts, and are measured again when needed


def reveal(run: ProfileRun, columns: Collection[str], *, shown: str, actor: User) -> None:
    """Authorises and audits one showing of masked columns. `shown` describes what is shown, and holds no value."""
    actor.require(Role.GOVERNANCE, to="reveal personal values")
    actor.require_in_person(to="reveal personal values")
    snapshot = run.snapshot.fingerprint if run.snapshot else None
    audit.record(
        "values.revealed", actor=actor, subject=run.table, columns=sorted(columns), shown=shown, snapshot=snapshot
    )


def counts_json(profile: Profile) -> str:
    return profile.with_values({}, masked=profile.sensitive_columns).model_dump_json(by_alias=True)


def _drift_since_last_run(profile: Profile, table: Table, renamed: Mapping[str, str]) -> list[Drift]:
    if (last := table.profile_runs.last()) is None:
        return []
    found = find_drift(renamed_profile(last.profile(masked=sensitive_columns(table)), renamed), profile)
    return [one for one in found if one.kind != "column_removed" or one.columns[0] not in renamed] + [
        Drift(kind="column_renamed", is_breaking=False, message=f"{old} is now called {new}.", columns=[new, old])
        for old, new in renamed.items()
    ]
