"""Decides which columns of a new profile to hold, and says why. A reason holds no value from a row."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from seshat_engine.errors import InputError
from seshat_engine.profile.destroyed_names import is_positional
from seshat_engine.profile.holds.earlier_reasons import with_reasons_in_values
from seshat_engine.profile.holds.likeness import CLEAR_MARGIN, Appearance, Outline
from seshat_engine.profile.holds.rows import quoting_names, same_columns
from seshat_engine.profile.holds.values import PersonalColumn, ValueIndex
from seshat_engine.profile.model import MEASURES, SENSITIVE, ColumnProfile, Profile
from seshat_engine.profile.personal import is_new_reason
from seshat_engine.profile.renaming import renamed_profile
from seshat_engine.renamed_rows import renamed_rows
from seshat_engine.snapshot import SnapshotFile

_FEW_VALUES = 10
_MOSTLY = 0.5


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


class Link(NamedTuple):
    """Evidence that a column holds personal data."""

    column: str
    source: str  # the personal column of this table that it may have come from, if any
    reason: str


class Departure(NamedTuple):
    outline: Outline
    successors: set[str]  # the columns that seem to have taken over its data


@dataclass(frozen=True)
class HoldSearch:
    profile: Profile
    snapshot: SnapshotFile
    past: TablePast
    values: ValueIndex
    sources: Sequence[PersonalColumn]
    is_excerpt: bool = False

    @cached_property
    def reasons(self) -> dict[str, str]:
        """The columns to hold, each with its strongest evidence."""
        found: dict[str, str] = {}
        for link in [*self._traces, *self._suspects, *self._mistakable, *self._changed_since_ruling()]:
            own = self.profile.by_name[link.column]
            found.setdefault(own.name, f"{own.pii_reason if own.pii in SENSITIVE else ''} {link.reason}".strip())
        personal = {*found, *self._personal}
        for name, original in copies_of(self.profile, personal).items():
            if name not in self.profile.sensitive_columns and not self._was_a_copy_when_settled(name, personal):
                found[name] = copy_reason(original)
        return found

    @property
    def only_suspected(self) -> set[str]:
        """The held columns that nothing but the circumstances point to."""
        known = {*self._personal, *self.profile.sensitive_columns, *(link.column for link in self._traces)}
        return {link.column for link in (*self._suspects, *self._mistakable)} - known

    @cached_property
    def departures(self) -> dict[str, Departure]:
        """The personal columns whose data has left them, now or earlier, by name."""
        outlines = {**self.past.missing, **{name: self._looked[name].outline for name in self._gone}}
        departures = {name: Departure(outline, set()) for name, outline in outlines.items()}
        alike = (link for link in self._suspects if self._looks[link.column].outline.is_like(outlines[link.source]))
        for link in [*self._traces, *alike]:
            if link.source in departures:
                departures[link.source].successors.add(link.column)
        return departures

    def refuse_values_as_names(self) -> None:
        """Refuses a header that is really a row, if that would publish a masked value as a column's name."""
        for name, source in self._values_as_names():
            is_unknown = name not in self._before and name not in self.past.flagged and name != source
            # Where the earlier reading had no header, the true header was among its values.
            if is_unknown and (not is_positional(source) or _has_a_row_as_header(self.profile)):
                raise InputError(
                    f"The header of column {self.profile.positions[name] + 1} is a value of a masked column, and a "
                    "column's name cannot be masked. Choose the right header row, or 0 if there is no header."
                )

    def _values_as_names(self) -> Iterator[tuple[str, str]]:
        """Each name that quotes a personal column, with that column."""
        yield from ((name, source.name) for name, source in self._sharing if source.found_among({name: [name]}))
        if self.past.snapshot and self._personal:
            names = [name for name in self.profile.by_name if name not in self._before]
            yield from quoting_names(self.past.snapshot, self._personal, names, self._same_rows)

    @cached_property
    def _traces(self) -> list[Link]:
        """Links that names, rows or values prove."""
        return [*self._by_name(), *self._by_rows(), *self._by_values()]

    @cached_property
    def _suspects(self) -> list[Link]:
        """Links that only the circumstances suggest."""
        return [*self._by_likeness(), *self._by_arrival()]

    def _by_name(self) -> Iterator[Link]:
        spellings = {loose_name(name): name for name in sorted(self._personal)}
        for name in self.profile.by_name:
            if name in self.past.mapped and self._is_settled(name):
                continue
            if name in self._personal:
                if self.profile.by_name[name].pii not in SENSITIVE:
                    yield Link(name, "", "It was masked when the table last had it.")
            elif source := spellings.get(loose_name(name)):
                yield Link(name, source, f"Its name is another spelling of {source}, which was masked.")

    def _by_rows(self) -> Iterator[Link]:
        for name, earlier in self._same_rows.items():
            if name not in earlier and self._personal.issuperset(earlier):
                for source in earlier:
                    yield Link(name, source, f"It has the rows of {self._label(source)}, which was masked.")

    def _by_values(self) -> Iterator[Link]:
        found = [(name, one) for name, one in self._sharing if one.table or name not in self._names_of(one)]
        # What a ruling or a signature has covered already is no news.
        settled = [self._before[name] for name in dict(found) if name in self._before and self._is_settled(name)]
        earlier = ValueIndex(self.past.snapshot, settled).sharing(self._all_sources) if self.past.snapshot else ()
        covered = {(name, one.table, one.name) for name, one in earlier}
        for name, one in found:
            if (name, one.table, one.name) in covered:
                continue
            if one.table or one.snapshot is self.snapshot:
                is_flagged = name in self._personal or self.profile.by_name[name].pii in SENSITIVE
                if not is_flagged or (one.table and name in self.past.renamed and name in self.past.shown):
                    yield Link(name, "", sharing_reason(one))
            else:
                yield Link(name, one.name, f"It holds values of {self._label(one.name)}, which was masked.")
        for one in self.sources:
            is_same_data = one.table and one.snapshot.fingerprint == self.snapshot.fingerprint
            if is_same_data and not self._is_settled(one.name) and self.profile.by_name[one.name].pii not in SENSITIVE:
                yield Link(one.name, "", sharing_reason(one))

    def _names_of(self, source: PersonalColumn) -> tuple[str, str]:
        return source.name, self.past.former.get(source.name, source.name)

    @cached_property
    def _mistakable(self) -> list[Link]:
        """Columns said to be renamed that could as well be a personal one that left. Their names prove nothing."""
        masked, moved = self._personal.difference(self.past.shown), {*self._gone, *self.past.renamed}
        lost = [name for name in self._before if name in masked and name in moved and not self._has_own_data(name)]
        missing = {name: one for name, one in self.past.missing.items() if name not in self.profile.by_name}
        links = []
        for name in sorted(self._likeness_to_past.keys() & set(self.past.renamed) - masked):
            column, outline = self.profile.by_name[name], self._looks[name].outline
            alike = [one for one in lost if _could_hold(column, self._before[one].role)]
            alike = [one for one in alike if self._move(name, one) > -CLEAR_MARGIN]
            alike += [one for one, was in missing.items() if _could_hold(column, was.role) and outline.is_like(was)]
            if alike and not self._has_own_data(name):
                reason = "It was declared a rename, but it also looks like a masked column that left."
                links.append(Link(name, alike[0], reason))
        return links

    def _has_own_data(self, name: str) -> bool:
        """Whether rows or values prove that the column holds what it did."""
        if name not in self._likeness_to_past:
            return False
        return name in self._same_rows.get(name, ()) or self._looks[name].same_values(self._looked[name]) >= _MOSTLY

    def _by_likeness(self) -> Iterator[Link]:
        """Columns that keep their names but look like a personal one whose data has moved, as after a swap."""
        for name, now in self._looks.items() if self._gone else ():
            if name in self._before and now.values and name not in self._same_rows:
                source = max(self._gone, key=lambda one: self._move(name, one))
                if self._move(name, source) >= CLEAR_MARGIN or self._are_swapped(source, name):
                    yield Link(name, source, f"Its values changed to look like those of {source}, which was masked.")

    def _by_arrival(self) -> Iterator[Link]:
        traced = {link.source for link in self._traces}
        just_left = [name for name in self._gone if name not in traced]
        earlier = [name for name in self.past.missing if name not in traced and name not in self.profile.by_name]
        arrivals = [one for one in self.profile.columns if one.name not in self._before]
        for new in arrivals if just_left or earlier else ():
            if self._is_an_ordinary_column_renamed(new, just_left):
                continue
            has_other_origin = any(old.role == new.role for old in self._ordinary_gone)
            for source in just_left:
                if _could_hold(new, self._before[source].role) or not has_other_origin:
                    yield Link(new.name, source, f"It arrived when a masked column left: {self._label(source)}.")
            for source in earlier:
                missing = self.past.missing[source]
                if _could_hold(new, missing.role) and self._looks[new.name].outline.is_like(missing):
                    yield Link(new.name, source, f"It arrived while a masked column was missing: {source}.")

    def _changed_since_ruling(self) -> Iterator[Link]:
        for name in self.past.flagged:
            old, new = self._before.get(name), self.profile.by_name.get(name)
            if not (old and new and new.distinct_values and self._before_is_measured):
                continue
            if new.pii in SENSITIVE and is_new_reason(old, new):
                yield Link(name, "", "")
            elif self._looks[name].is_other_data_than(self._looked[name]):
                if name in self.past.cleared:
                    yield Link(name, "", "It holds another kind of data than when governance ruled on it.")
                elif name in self.past.renamed:
                    yield Link(name, "", "It holds another kind of data than it did under its earlier name.")

    def _is_an_ordinary_column_renamed(self, new: ColumnProfile, just_left: list[str]) -> bool:
        if earlier := self._same_rows.get(new.name):
            return self._personal.isdisjoint(earlier)
        look = self._looks[new.name]
        if any(look.same_values(self._looked[name]) >= _MOSTLY for name in just_left):
            return False
        return any(
            loose_name(old.name) == loose_name(new.name) or look.same_values(self._looked[old.name]) >= _MOSTLY
            for old in self._ordinary_gone
        )

    def _was_a_copy_when_settled(self, name: str, personal: Collection[str]) -> bool:
        if not (self.past.profile and self._is_settled(name)):
            return False
        return name in copies_of(self.past.profile, set(personal) - {name})

    def _is_settled(self, name: str) -> bool:
        return name in self.past.flagged or name in self.past.signed

    def _label(self, source: str) -> str:
        """The source's name, unless the old header may have been a row: a reason outlives destroyed data."""
        snapshot = next((one.snapshot for one in self.sources if not one.table and one.name == source), None)
        header = list(self._before if source in self._before or not snapshot else snapshot.positions)
        if is_same_header(header, self.profile.by_name):
            return source
        return f"column {header.index(source) + 1} of the earlier data"

    @cached_property
    def _gone(self) -> list[str]:
        """The personal columns whose data is not where it was."""
        return [name for name in self._before if name in self._personal and not self._has_stayed(name)]

    def _has_stayed(self, name: str) -> bool:
        if name not in self.profile.by_name:
            return False
        if name not in self.snapshot.positions or not self._before[name].distinct_values:
            return True
        if name in self._same_rows:
            return name in self._same_rows[name]
        if self._looks[name].is_other_data_than(self._looked[name]):
            return False
        moves = {other: self._move(name, other) for other in self._before if other not in self._personal}
        nearer = [other for other, move in moves.items() if move > 0]
        return not any(moves[other] >= CLEAR_MARGIN or self._are_swapped(name, other) for other in nearer)

    def _move(self, name: str, towards: str) -> float:
        """How much more a column resembles another's past than its own."""
        return self._looks[name].likeness(self._looked[towards]) - self._likeness_to_past[name]

    def _are_swapped(self, one: str, other: str) -> bool:
        """Whether each resembles the other's past. Two weak signs that agree are as good as a strong one."""
        if not {one, other} <= self._likeness_to_past.keys():
            return False
        moves = self._move(one, other), self._move(other, one)
        return min(moves) > 0 and sum(moves) >= CLEAR_MARGIN

    @cached_property
    def _likeness_to_past(self) -> dict[str, float]:
        return {name: look.likeness(self._looked[name]) for name, look in self._looks.items() if name in self._before}

    @cached_property
    def _ordinary_gone(self) -> list[ColumnProfile]:
        left = self._before.keys() - self.profile.by_name.keys() - self._personal
        return [self._before[name] for name in left]

    @cached_property
    def _personal(self) -> set[str]:
        return set(self.past.flagged).difference(self.past.cleared)

    @property
    def _before(self) -> dict[str, ColumnProfile]:
        return self.past.profile.by_name if self.past.profile else {}

    @property
    def _before_is_measured(self) -> bool:
        return bool(self.past.profile and self.past.profile.is_measured)

    @cached_property
    def _looks(self) -> dict[str, Appearance]:
        return _appearances(self.profile)

    @cached_property
    def _looked(self) -> dict[str, Appearance]:
        return _appearances(self.past.profile) if self.past.profile else {}

    @cached_property
    def _same_rows(self) -> dict[str, list[str]]:
        return same_columns(self.past.snapshot, self.snapshot) if self.past.snapshot and self._personal else {}

    @cached_property
    def _all_sources(self) -> list[PersonalColumn]:
        here = (self._personal | self.profile.sensitive_columns).difference(self.past.cleared, self._gone)
        return [*self.sources, *self.values.as_sources(here)]

    @cached_property
    def _sharing(self) -> list[tuple[str, PersonalColumn]]:
        return list(self.values.sharing(self._all_sources, is_excerpt=self.is_excerpt))


def with_holds(profile: Profile, reasons: Mapping[str, str]) -> Profile:
    """The profile, with each held column proposed as personal."""
    columns = [
        one.model_copy(update={"pii": "personal", "pii_reason": reasons[one.name]}) if one.name in reasons else one
        for one in profile.columns
    ]
    return profile.with_columns(columns)


def copies_of(profile: Profile, names: Collection[str]) -> dict[str, str]:
    """The other columns that repeat one of these row for row, each with the column that it repeats."""
    pairs = [
        (one.column, one.copy_of)
        for one in profile.near_copies
        # Two flags that are nearly always "no" agree in nearly every row.
        if one.same_rows == one.rows_compared or (profile.by_name[one.column].distinct_values or 0) > _FEW_VALUES
    ]
    found: dict[str, str] = {}
    # Copies point to earlier columns: first go back to the original, then forward to its other copies.
    for known, other in [*reversed(pairs), *(pair[::-1] for pair in pairs)]:
        if (known in names or known in found) and other not in names:
            found.setdefault(other, known)
    return found


def copy_reason(original: str) -> str:
    return f"It holds the same values as {original}."


def sharing_reason(source: PersonalColumn) -> str:
    if not source.table:
        return f"It holds values of {source.name}, which is masked."
    position = source.snapshot.positions[source.name] + 1
    return f"It holds values that were flagged as personal in the table {source.table}, in its column {position}."


def loose_name(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def is_same_header(names: Collection[str], later: Collection[str]) -> bool:
    """Whether at least half of these names came again. A row that was misread as the header does not."""
    spellings = set(map(loose_name, later))
    return 2 * sum(loose_name(name) in spellings for name in names) >= len(names)


def _appearances(profile: Profile) -> dict[str, Appearance]:
    return {one.name: Appearance.of(one, profile.row_count or 0) for one in profile.columns}


def _could_hold(column: ColumnProfile, role: str) -> bool:
    """Whether the column could hold what one of that role did. Amounts, dates and flags cannot hold names."""
    if column.proposed_type == "text":  # its role may come from its name alone
        return True
    if column.role in MEASURES:
        return role in (*MEASURES, "other") or not column.distinct_values
    return column.role not in ("date", "flag") or column.role == role or not column.distinct_values


def _has_a_row_as_header(profile: Profile) -> bool:
    return any(
        any(one.value == column.name for one in column.values.top)
        or (column.proposed_type != "text" and not any(map(str.isalpha, column.name)))
        for column in profile.columns
        if column.values
    )
