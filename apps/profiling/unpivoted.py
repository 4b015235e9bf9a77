"""The profile that a map is judged against. Where the map unpivots, it is measured when it is first needed."""

from apps.core import vault
from apps.profiling.models import VALUES, ProfileRun, StoredProfile, UnpivotedProfile
from apps.profiling.services import counts_json
from seshat_engine.dryrun.unpivoted_profile import profile_unpivoted, scaffold_unpivoted
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import Unpivot
from seshat_engine.maps.unpivot.checks import can_run
from seshat_engine.profile.model import Profile
from seshat_engine.progress import SILENT, Progress


def profile_under(run: ProfileRun, unpivot: Unpivot | None, progress: Progress = SILENT) -> StoredProfile:
    if unpivot is None or not can_run(unpivot, run.counts.by_name):
        return run
    if stored := run.unpivoted.filter(key=_key(unpivot)).first():
        return stored
    if run.snapshot is None or run.snapshot.is_gone:
        return UnpivotedProfile(run=run, counts_json=counts_json(scaffold_unpivoted(run.counts, unpivot)))
    return store_unpivoted(run, unpivot, profile_unpivoted(run.snapshot.open(), run.counts, unpivot, progress))


def store_unpivoted(run: ProfileRun, unpivot: Unpivot, profile: Profile) -> UnpivotedProfile:
    assert run.snapshot, "only rows can be measured"
    values = vault.seal(VALUES.dump_json(profile.values()), run.snapshot.key)
    fields = {"counts_json": counts_json(profile), "sealed_values": values}
    return run.unpivoted.get_or_create(key=_key(unpivot), defaults=fields)[0]


def _key(unpivot: Unpivot) -> str:
    return fingerprint(unpivot.what_runs)
