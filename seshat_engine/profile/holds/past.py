"""What a table's new profile is compared with."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from seshat_engine.profile.holds.earlier_reasons import with_reasons_in_values
from seshat_engine.profile.holds.likeness import Outline
from seshat_engine.profile.model import Profile
from seshat_engine.profile.renaming import renamed_profile
from seshat_engine.renamed_rows import renamed_rows
from seshat_engine.snapshot import SnapshotFile


@dataclass(frozen=True)
class TablePast:
    """What is known of a table before its new profile."""

    profile: Profile | None = None  # with every value that is still stored
    snapshot: SnapshotFile | None = None
    flagged: Collection[str] = frozenset()  # every column that was ever proposed or marked as personal
    cleared: Collection[str] = frozenset()  # those of them that governance ruled to identify nobody
    shown: Collection[str] = frozenset()  # those, and the personal ones that it lets everyone see
    mapped: Collection[str] = frozenset()  # the columns of the current map
    signed: Collection[str] = frozenset()  # those of a map that is approved or in review
    missing: Mapping[str, Outline] = field(default_factory=dict)  # personal columns that left and have no successor
    former: Mapping[str, str] = field(default_factory=dict)  # today's name for each one that a rename has ended
    renamed: Collection[str] = frozenset()  # the columns that a person says are earlier ones under a new name

    def under(self, names: Mapping[str, str]) -> "TablePast":
        """As it would be had these columns always had their new names."""
        if not names:
            return self
        arrived = set(names.values())

        def now(known: Collection[str]) -> set[str]:
            return {names.get(name, name) for name in known if name not in arrived}

        profile, rows = self.profile and renamed_profile(self.profile, names), self.snapshot
        if rows:
            rows = renamed_rows(rows, names)
            profile = profile and with_reasons_in_values(profile, rows, arrived & now(self.flagged))
        return TablePast(
            profile=profile,
            snapshot=rows,
            flagged=now(self.flagged),
            cleared=now(self.cleared),
            shown=now(self.shown),
            mapped=now(self.mapped),
            signed=now(self.signed),
            missing={name: outline for name, outline in self.missing.items() if name not in {*names, *arrived}},
            former={old: names.get(new, new) for old, new in self.former.items() if old not in arrived} | dict(names),
            renamed=arrived,
        )
