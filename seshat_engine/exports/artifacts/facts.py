from collections.abc import Sequence
from dataclasses import dataclass

from seshat_engine.bundle import DecisionRecord, Pin, Provenance
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.profile.model import Profile


@dataclass(frozen=True)
class ArtifactFacts:
    """The inputs from which the artifacts are rendered. The profile holds no value from a row."""

    provenance: Provenance
    map: SourceMap
    profile: Profile  # of the source as it landed
    unpivoted: Profile | None  # of the rows that the map's unpivot makes
    outcome: Outcome | None
    decisions: Sequence[DecisionRecord]
    pins: Sequence[Pin] = ()

    @property
    def table_id(self) -> str:
        return self.provenance.table_id

    @property
    def silver_rows(self) -> int | None:
        return self.outcome.silver_rows if self.outcome else None
