"""The tables that an approved map builds. Every draft starts here, so none can come from an unapproved map."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from pydantic import Field

from seshat_engine.bundle import Bundle, Clearance, SealedBundle
from seshat_engine.errors import InputError
from seshat_engine.maps.document import SourceMap, bare_name
from seshat_engine.maps.naming import snake_case, unique_name
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.plan import Plan, PlannedDimension
from seshat_engine.maps.rules import Hashed, Match, Taken, parts_of
from seshat_engine.maps.types import BIGINT, BOOLEAN, MAX_NAME_BYTES, TEXT, SilverType
from seshat_engine.maps.unpivot.checks import checked_source, mapped_names
from seshat_engine.profile.model import Profile
from seshat_engine.record import Record, added_later
from seshat_engine.sql.stamp import stamp

UNKNOWN_MEMBER = -1

_INTEGER, _SMALLINT = SilverType("integer"), SilverType("smallint")
_CALENDAR = {
    "full_date": SilverType("date"),
    "year": _SMALLINT,
    "quarter": _SMALLINT,
    "month": _SMALLINT,
    "month_name": TEXT,
    "day": _SMALLINT,
    "day_name": TEXT,
    "iso_week": _SMALLINT,
    "is_weekend": BOOLEAN,
}


class OtherBuild(Record):
    """How a table that the map looks up is built today."""

    digest: str  # of its approval in force
    is_alongside: bool = False


class BuildOptions(Record):
    """The analyst's answers at the checkpoint before the first build."""

    collision: Literal["replace", "supersede", "alongside"] = "replace"
    calendar: Literal["extract", "today"] = "extract"
    shared: list[str] = []  # dimensions that another map builds
    incremental_by: str = added_later("")  # the source column that an incremental build goes by, if one is wanted
    # The only other people's tables that may be replaced or superseded: by name, the maps that built them, or "".
    # It follows from the collisions that were shown, so it is not stored with the answers.
    replaces: dict[str, list[str]] = Field(default={}, exclude=True)
    # These two follow from the other maps, so they are not stored either.
    looked_up: dict[str, OtherBuild] = Field(default={}, exclude=True)  # all it reaches, in dependency order
    is_looked_up: bool = Field(default=False, exclude=True)

    def schema_of(self, layer: str, table_id: str) -> str:
        return _schema(layer, table_id, table_id in self.looked_up and self.looked_up[table_id].is_alongside)


def _schema(layer: str, table_id: str, is_alongside: bool) -> str:
    return f"{layer}_{table_id}"[:MAX_NAME_BYTES] if is_alongside else layer


@dataclass(frozen=True)
class WarehouseTable:
    role: Literal["bronze", "silver", "dimension", "calendar", "fact"]
    schema: str
    name: str
    grain: str
    key: tuple[str, ...]
    columns: dict[str, SilverType] = field(hash=False)
    is_shared: bool = False  # another map builds it
    owner: str = ""  # that map's table, where a lookup says which it is
    is_joint: bool = False  # a calendar that the maps of one star all extend. The first to be deployed makes it

    @property
    def label(self) -> str:
        return f"{self.schema}.{self.name}"


@dataclass(frozen=True)
class Blueprint:
    bundle: Bundle
    digest: str
    options: BuildOptions
    source_map: SourceMap
    plan: Plan
    profile: Profile
    outcome: Outcome
    bronze: WarehouseTable
    landed: dict[str, str]  # each source column's name in bronze
    silver: WarehouseTable
    dimensions: dict[WarehouseTable, PlannedDimension]
    calendar: WarehouseTable | None
    fact: WarehouseTable | None
    looked_up: dict[str, WarehouseTable]  # by table id, its silver table with the columns that are matched or taken

    @property
    def table_id(self) -> str:
        return self.bundle.provenance.table_id

    @property
    def revision(self) -> int:
        return self.bundle.provenance.revision

    @property
    def is_upload(self) -> bool:
        return self.profile.kind != "db-table"

    @property
    def source_names(self) -> list[str]:
        return list(self.landed)

    @cached_property
    def mapped(self) -> dict[str, str]:
        """The name in SQL of each column that the rules read. Without an unpivot, these are bronze's."""
        names, taken = {}, set(self.landed.values())
        for name in mapped_names(self.source_map.unpivot, self.landed):
            names[name] = self.landed.get(name) or unique_name(snake_case(name), taken)
            taken.add(names[name])
        return names

    def origins(self, sources: Iterable[str]) -> list[str]:
        """The source's own columns behind some that the rules read."""
        unpivot = self.source_map.unpivot
        return [origin for name in sources for origin in (unpivot.origins(name) if unpivot else [name])]

    @cached_property
    def matches(self) -> dict[str, Match]:
        """By the id of each lookup."""
        return {lookup.id: lookup.match for lookup in self.plan.lookups if lookup.match}

    @cached_property
    def matched_hashes(self) -> set[tuple[str, str]]:
        """Each table and column that one of our hashed columns is matched against."""
        pairs = ((one.table, pair) for one in self.matches.values() for pair in zip(one.ours, one.theirs, strict=True))
        return {(table, theirs) for table, (ours, theirs) in pairs if isinstance(ours, Hashed)}

    @cached_property
    def taken_hashes(self) -> list[str]:
        """The columns that take one of those back."""
        taken = ((one.name, one.rule) for one in self.plan.columns if isinstance(one.rule, Taken))
        return [name for name, rule in taken if (rule.match.table, rule.column) in self.matched_hashes]

    @property
    def personal_names(self) -> set[str]:
        flagged = {column.source_name for column in self.source_map.columns if column.is_flagged}
        if (unpivot := self.source_map.unpivot) and unpivot.value_to in flagged:
            flagged.update(unpivot.columns)
        return {*flagged, *self.profile.sensitive_columns}

    @property
    def stand_in_names(self) -> list[str]:
        """The dropped personal columns, except those that are matched on or that reach silver through a derived one."""
        matched = {name for match in self.matches.values() for name in match.sources}
        personal, copied = self.personal_names, self.plan.copied_sources | matched
        return [
            name
            for name, column in reversed(self.source_map.by_landed().items())
            if name in personal and name in self.landed and not column.is_kept and column.source_name not in copied
        ]

    @property
    def stamp(self) -> str:
        return stamp(self.table_id, self.revision, self.digest)

    @property
    def gold(self) -> list[WarehouseTable]:
        return [table for table in (*self.dimensions, self.calendar, self.fact) if table]

    @cached_property
    def dimensions_by_key(self) -> dict[str, tuple[WarehouseTable, PlannedDimension]]:
        """By the full name of the surrogate key."""
        return {f"{table.label}.{table.key[0]}": (table, planned) for table, planned in self.dimensions.items()}

    @property
    def targets(self) -> list[WarehouseTable]:
        """The tables that the drafts make and fill."""
        return [table for table in (self.silver, *self.gold) if not table.is_shared]

    @property
    def needed(self) -> list[WarehouseTable]:
        """The tables that other maps must have built first."""
        return [*self.looked_up.values(), *(table for table in self.gold if table.is_shared)]

    @property
    def claimed(self) -> list[WarehouseTable]:
        """Every table whose name the drafts take. Loading an upload replaces its bronze table too."""
        return [self.bronze, *self.targets] if self.is_upload else self.targets

    @property
    def overwrites_its_source(self) -> bool:
        return any(table.label == self.bronze.label for table in self.targets)

    @property
    def measures(self) -> list[str]:
        return [column.name for column in self.plan.columns if column.is_measure]

    @cached_property
    def hashed(self) -> list[str]:
        return [column.name for column in self.plan.columns if column.is_hashed]


def read_blueprint(sealed: SealedBundle, clearance: Clearance | None, options: BuildOptions) -> Blueprint:
    bundle = sealed.open()
    if not (clearance and clearance.approvals) or any(one.status == "open" for one in bundle.questions):
        raise InputError("SQL is drafted only for an approved map. Have it approved first.")
    source_map, profile = SourceMap.from_stored(bundle.map), Profile.model_validate(bundle.profile)
    if bundle.outcome is None:
        raise InputError("This map was never tried on the rows. Profile the table, then have it approved again.")
    outcome = Outcome.model_validate(bundle.outcome)
    plan, blockers = checked_source(source_map, profile.positions)
    if blockers := blockers + outcome.blockers:
        raise InputError(f"This map cannot be built. {blockers[0].message}")

    tables = _TableBuilder(bundle.provenance.table_id, source_map, plan, options)
    dimensions, calendar = tables.dimensions(), tables.calendar()
    if unknown := set(options.shared) - {table.name for table in (*dimensions, calendar) if table}:
        raise InputError(f"The map has no dimension {min(unknown)!r} to share. Answer the checkpoint again.")
    landed = _landed_names(profile)
    schema, name = (
        _schema_and_name(profile.table) if profile.kind == "db-table" else (tables.schema("bronze"), tables.table_id)
    )
    return Blueprint(
        bundle=bundle,
        digest=sealed.digest,
        options=options,
        source_map=source_map,
        plan=plan,
        profile=profile,
        outcome=outcome,
        bronze=WarehouseTable(
            "bronze", schema, name, "one row = one row of the source", (), dict.fromkeys(landed.values(), TEXT)
        ),
        landed=landed,
        silver=tables.silver,
        dimensions=dimensions,
        calendar=calendar,
        fact=tables.fact([table for table in (*dimensions, calendar) if table]),
        looked_up=tables.looked_up(),
    )


def _schema_and_name(label: str) -> tuple[str, str]:
    """Splits `schema.table`. A schema that has a dot in its name is in double quotes."""
    if quoted := re.fullmatch(r'"((?:[^"]|"")+)"\.(.+)', label, re.DOTALL):
        return quoted[1].replace('""', '"'), quoted[2]
    schema, _, name = label.partition(".")
    return schema, name


def _landed_names(profile: Profile) -> dict[str, str]:
    """A file's headers may be too long for PostgreSQL, so its bronze table gets plain names."""
    if profile.kind == "db-table":
        return {name: name for name in profile.positions}
    sources: dict[str, str] = {}
    for name in profile.positions:
        sources[unique_name(snake_case(name), sources)] = name
    return {name: landed for landed, name in sources.items()}


class _TableBuilder:
    def __init__(self, table_id: str, source_map: SourceMap, plan: Plan, options: BuildOptions) -> None:
        self.table_id, self._star, self._plan, self._options = table_id, source_map.gold_star, plan, options
        key = tuple(source_map.meta.primary_key)
        self._types = {one.name: one.rule.type for one in plan.columns} | {n.name: n.type for n in plan.numberings}
        grain = source_map.meta.grain or f"one row for each {', '.join(key)}"
        self.silver = WarehouseTable("silver", self.schema("silver"), table_id, grain, key, self._types)

    def dimensions(self) -> dict[WarehouseTable, PlannedDimension]:
        keys = {bare_name(one.name): one.surrogate_key for one in self._star.dimensions}
        return {
            self._dimension(
                "dimension",
                one.name,
                f"one row for each {', '.join(column.name for column in one.key)}, and the unknown member",
                {keys[one.name]: BIGINT} | {column.name: column.rule.type for column in (*one.key, *one.others)},
                one.owner or "",
            ): one
            for one in self._plan.dimensions
        }

    def calendar(self) -> WarehouseTable | None:
        if (calendar := self._star.date_dimension) is None:
            return None
        chosen = (calendar.model_extra or {}).get("attributes") or _CALENDAR
        columns = {name: kind for name, kind in _CALENDAR.items() if name == "full_date" or name in chosen}
        table = self._dimension(
            "calendar", bare_name(calendar.name), "one row for each day", {calendar.surrogate_key: _INTEGER} | columns
        )
        options = self._options
        is_answered = table.is_shared or options.collision == "alongside" or table.label in options.replaces
        return replace(table, is_joint=(bool(self._plan.lookups) or options.is_looked_up) and not is_answered)

    def looked_up(self) -> dict[str, WarehouseTable]:
        """A column has the type that we read it as, which for a number may not be its own."""
        columns: dict[str, dict[str, SilverType]] = defaultdict(dict)
        for match in filter(None, (lookup.match for lookup in self._plan.lookups)):
            columns[match.table] |= {theirs: ours.type for theirs, ours in zip(match.theirs, match.ours, strict=True)}
            if match.as_of and match.valid_from:
                columns[match.table][match.valid_from] = match.as_of.type
        for rule in parts_of(self._plan.columns):
            if isinstance(rule, Taken):
                columns[rule.match.table][rule.column] = rule.type
        return {
            owner: WarehouseTable("silver", self._options.schema_of("silver", owner), owner, "", (), read, True, owner)
            for owner, read in columns.items()
        }

    def fact(self, dimensions: list[WarehouseTable]) -> WarehouseTable | None:
        if (fact := self._star.fact) is None:
            return None
        surrogates = [one.name for one in self._plan.numberings if one.kind == "surrogate"]
        key = tuple(name for name in surrogates if name in fact.key_names) or self.silver.key
        columns = {name: self._types[name] for name in (*surrogates, *fact.key_names)}
        columns |= {table.key[0]: table.columns[table.key[0]] for table in dimensions}
        columns |= {name: self._types[name] for name in (*self._star.degenerate_dimensions, *fact.measures)}
        return WarehouseTable(
            "fact", self.schema("gold"), bare_name(fact.name), fact.grain or self.silver.grain, key, columns
        )

    def _dimension(
        self,
        role: Literal["dimension", "calendar"],
        name: str,
        grain: str,
        columns: dict[str, SilverType],
        owner: str = "",
    ) -> WarehouseTable:
        is_shared = bool(owner) or name in self._options.shared
        schema = self._options.schema_of("gold", owner) if is_shared else self.schema("gold")
        return WarehouseTable(role, schema, name, grain, (next(iter(columns)),), columns, is_shared, owner)

    def schema(self, layer: str) -> str:
        return _schema(layer, self.table_id, self._options.collision == "alongside")
