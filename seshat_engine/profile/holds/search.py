"""Decides which columns of a new profile to hold, and says why. A reason holds no value from a row."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from seshat_engine.errors import InputError
from seshat_engine.profile.destroyed_names import is_positional
from seshat_engine.profile.holds.copies import copies_of, copy_reason
from seshat_engine.profile.holds.headers import has_a_row_as_header, is_same_header, loose_name
from seshat_engine.profile.holds.likeness import CLEAR_MARGIN, Outline
from seshat_engine.profile.holds.moves import MOSTLY, ColumnMoves
from seshat_engine.profile.holds.rows import quoting_names
from seshat_engine.profile.holds.values import PersonalColumn, ValueIndex
from seshat_engine.profile.model import MEASURES, SENSITIVE, ColumnProfile, Profile
from seshat_engine.profile.personal import is_new_reason


class Link(NamedTuple):
    """Evidence that a column holds personal data."""

    column: str
    source: str  # the personal column of this table that it may have come from, if any
    reason: str


class Departure(NamedTuple):
    outline: Outline
    successors: set[str]  # the columns that seem to have taken over its data


@dataclass(frozen=True)
class HoldSearch(ColumnMoves):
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
            if is_unknown and (not is_positional(source) or has_a_row_as_header(self.profile)):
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
        if any(look.same_values(self._looked[name]) >= MOSTLY for name in just_left):
            return False
        return any(
            loose_name(old.name) == loose_name(new.name) or look.same_values(self._looked[old.name]) >= MOSTLY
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


def sharing_reason(source: PersonalColumn) -> str:
    if not source.table:
        return f"It holds values of {source.name}, which is masked."
    position = source.snapshot.positions[source.name] + 1
    return f"It holds values that were flagged as personal in the table {source.table}, in its column {position}."


def _could_hold(column: ColumnProfile, role: str) -> bool:
    """Whether the column could hold what one of that role did. Amounts, dates and flags cannot hold names."""
    if column.proposed_type == "text":  # its role may come from its name alone
        return True
    if column.role in MEASURES:
        return role in (*MEASURES, "other") or not column.distinct_values
    return column.role not in ("date", "flag") or column.role == role or not column.distinct_values
