from dataclasses import dataclass
from functools import cached_property

from django.utils import timezone

from apps.core import vault
from apps.reviews.models import Submission
from apps.sources.models import Snapshot
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.fields import Fields
from seshat_engine.record import Record


@dataclass(frozen=True)
class ApprovedData:
    """The data that metrics are computed from: a snapshot, cleaned by an approved map."""

    submission: Submission
    snapshot: Snapshot
    masked: frozenset[str] = frozenset()

    def __str__(self) -> str:
        taken = timezone.localtime(self.snapshot.created_at)
        revision = self.submission.revision.number
        return f"snapshot {self.snapshot.fingerprint[:12]} of {taken:%Y-%m-%d %H:%M}, through revision {revision}"

    @cached_property
    def source_map(self) -> SourceMap:
        return SourceMap.from_plain(self.submission.bundle.open().map)

    @cached_property
    def fields(self) -> Fields:
        return Fields(self.source_map, self.masked)

    def seal(self, record: Record) -> bytes:
        return vault.seal(record.model_dump_json().encode(), self.snapshot.key)

    def unseal(self, sealed: bytes | memoryview) -> bytes:
        return vault.unseal(bytes(sealed), self.snapshot.key)
