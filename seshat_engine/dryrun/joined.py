"""A snapshot together with the tables that its map looks up. It goes wherever a snapshot goes beside a map."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from seshat_engine.dryrun.unpivoted import landed_rows, mapped_rows
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.other_maps import OtherMap, OtherMaps, Unavailable
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import Plan, resolve
from seshat_engine.maps.reliance import reached_from
from seshat_engine.snapshot import SnapshotFile


@dataclass(frozen=True)
class OtherTable:
    snapshot: SnapshotFile
    source_map: SourceMap
    masked: frozenset[str] = frozenset()
    unruled: frozenset[str] = frozenset()  # the masked columns on which governance has still to rule

    @cached_property
    def fingerprint(self) -> str:
        masks = sorted(self.masked), sorted(self.unruled)
        return fingerprint([self.snapshot.fingerprint, self.source_map.fingerprint, masks])

    @property
    def as_map(self) -> OtherMap:
        landed = self.snapshot.positions
        return OtherMap(source_map=self.source_map, landed=landed, masked=self.masked, unruled=self.unruled)


class JoinedRows(SnapshotFile):
    """`tables` has every table that is reached, directly or not. `unruled` is as in `OtherTable`, for this one."""

    def __init__(
        self, landed: SnapshotFile, tables: Mapping[str, OtherTable | Unavailable], *, unruled: Collection[str] = ()
    ) -> None:
        self.path, self._key, self.fingerprint = landed.path, landed._key, landed.fingerprint
        self.info, self.positions, self.row_count = landed.info, landed.positions, landed.row_count
        self.tables, self.unruled = tables, frozenset(unruled)
        self.maps = OtherMaps(
            {name: one.as_map if isinstance(one, OtherTable) else one for name, one in tables.items()}
        )
        self._available = {name: one for name, one in tables.items() if isinstance(one, OtherTable)}

    def rows_of(self, table: str) -> SnapshotFile:
        """The rows that another table's map is about."""
        other = self._available[table]
        return mapped_rows(JoinedRows(other.snapshot, self.tables, unruled=other.unruled), other.source_map.unpivot)

    def fingerprint_of(self, table: str) -> list[str]:
        """All that another table's silver depends on."""
        reached = reached_from([table], {name: one.source_map for name, one in self._available.items()})
        return [self._available[name].fingerprint if name in self._available else "" for name in reached]


def joined(snapshot: SnapshotFile) -> JoinedRows:
    """A snapshot that was given alone has no other table."""
    landed = landed_rows(snapshot)
    return landed if isinstance(landed, JoinedRows) else JoinedRows(landed, {})


def plan_for(
    snapshot: SnapshotFile, source_map: SourceMap, *, masked: Collection[str] = ()
) -> tuple[Plan, list[Blocker]]:
    """`resolve` on the rows that the map is about. It also leaves out the lookups that the other tables refuse."""
    rows, names = joined(snapshot), mapped_rows(snapshot, source_map.unpivot).positions
    return resolve(source_map, names, masked=masked, others=rows.maps, unruled=rows.unruled)
