from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from django.utils import timezone
from django.utils.text import get_text_list

from apps.core import vault
from apps.metrics.looked_up_data import LookedUpData
from apps.metrics.models import Trial
from apps.reviews.models import Submission
from apps.sources.models import DESTROYED, Snapshot, looked_up_data_destroyed
from apps.workflow.signed_rows import signed_rows
from seshat_engine.changes.authority import Release
from seshat_engine.dryrun.joined import JoinedRows
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.fields import Fields, LookedUpMap
from seshat_engine.metrics.trial import MapTrial
from seshat_engine.record import Record


@dataclass(frozen=True)
class ApprovedData:
    """The data that metrics are computed from: a snapshot, cleaned by an approved map, and what that looks up."""

    submission: Submission
    snapshot: Snapshot
    masked: frozenset[str] = frozenset()
    release: Release | None = field(default=None, compare=False)  # from a caller that reads the signed map anyway
    looked_up: tuple[LookedUpData, ...] = ()

    def __str__(self) -> str:
        snapshot, revision = self.snapshot, self.submission.revision.number
        own = f"snapshot {snapshot.fingerprint[:12]} of {_minute(snapshot.created_at)}, through revision {revision}"
        if not self.looked_up:
            return own
        tables = get_text_list(sorted(self.looked_up_ids), "and")
        return f"{own}, looking up {tables} as of {_minute(max(one.created_at for one in self.snapshots[1:]))}"

    @property
    def snapshots(self) -> list[Snapshot]:
        """Its own first."""
        return [self.snapshot, *(one.snapshot for one in self.looked_up)]

    @property
    def looked_up_ids(self) -> dict[str, str]:
        """Each looked-up table's snapshot."""
        return {one.table_id: str(one.snapshot.pk) for one in self.looked_up}

    @property
    def looked_up_fingerprints(self) -> dict[str, str]:
        return {one.table_id: one.snapshot.fingerprint for one in self.looked_up}

    @property
    def looked_up_maps(self) -> dict[str, LookedUpMap]:
        return {one.table_id: one.as_map for one in self.looked_up}

    @cached_property
    def fingerprint(self) -> str:
        """Of all the rows, and of the masks that can stop a lookup."""
        others = [[one.snapshot.fingerprint, sorted(one.state.masked)] for one in self.looked_up]
        return fingerprint([self.snapshot.fingerprint, others]) if others else self.snapshot.fingerprint

    @property
    def taken(self) -> str:
        return _minute(max(one.created_at for one in self.snapshots))

    @property
    def is_gone(self) -> bool:
        return any(one.is_gone for one in self.snapshots)

    @property
    def destroyed(self) -> str:
        """What to tell a reader if any of it has been destroyed."""
        if self.snapshot.is_destroyed:
            return DESTROYED
        return next((looked_up_data_destroyed(one.table_id) for one in self.looked_up if one.snapshot.is_destroyed), "")

    @cached_property
    def source_map(self) -> SourceMap:
        return (
            self.release.blueprint.source_map
            if self.release
            else SourceMap.from_plain(self.submission.bundle.open().map)
        )

    @cached_property
    def fields(self) -> Fields:
        plan = self.release.blueprint.plan if self.release else None
        return Fields(self.source_map, self.masked, plan, self.looked_up_maps)

    @cached_property
    def trial(self) -> MapTrial | None:
        """How the map fares on this data. None until a worker has tried it."""
        if all(now.fingerprint == then.fingerprint for now, then in zip(self.snapshots, self._signed, strict=True)):
            return MapTrial()  # a map is approved only with no blocker
        found = Trial.objects.filter(submission=self.submission, fingerprint=self.fingerprint).first()
        return MapTrial.model_validate(found.result_json) if found else None

    @property
    def faults(self) -> list[str]:
        """Why the map does not run on this snapshot, if that is known."""
        return self.trial.faults if self.trial else []

    def and_earlier(self) -> Iterator["ApprovedData"]:
        """This data, then what there was before each snapshot arrived and is still kept, back to what was approved."""
        yield self
        shown = self.snapshots
        earlier = [_kept_between(then, now) for now, then in zip(shown, self._signed, strict=True)]
        while places := [place for place, left in enumerate(earlier) if left]:
            latest = max(places, key=lambda place: shown[place].created_at)
            shown[latest] = earlier[latest].pop()
            others = (replace(one, snapshot=older) for one, older in zip(self.looked_up, shown[1:], strict=True))
            yield replace(self, snapshot=shown[0], looked_up=tuple(others))

    def rows(self) -> JoinedRows:
        return signed_rows(self.submission, self.snapshot, {one.table_id: one.snapshot for one in self.looked_up})

    def seal(self, record: Record) -> bytes:
        return vault.seal(record.model_dump_json().encode(), self._key)

    def unseal(self, sealed: bytes | memoryview) -> bytes:
        return vault.unseal(bytes(sealed), self._key)

    @property
    def _key(self) -> bytes:
        """A result may quote a looked-up value, so it goes with any of the snapshots."""
        return self.snapshot.key_with(self.snapshots[1:])

    @property
    def _signed(self) -> list[Snapshot]:
        """The snapshots that the map was approved on."""
        is_own_same = self.snapshot.pk == self.submission.snapshot_id  # which saves a query
        own = self.snapshot if is_own_same else self.submission.snapshot
        return [own, *(one.pin.snapshot for one in self.looked_up)]


def _kept_between(first: Snapshot, before: Snapshot) -> list[Snapshot]:
    """The oldest first."""
    found = Snapshot.objects.filter(table=first.table_id, created_at__gte=first.created_at).exclude(locked_key="")
    return list(found.filter(created_at__lt=before.created_at).order_by("created_at"))


def _minute(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M}"
