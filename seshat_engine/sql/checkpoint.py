"""What to know before a first build: what the drafts would collide with, and how old the data is."""

from collections.abc import Mapping, Sequence
from datetime import date

from seshat_engine.readers.connection import Session, as_bytes, read_only_session
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.ownership import built_from
from seshat_engine.sql.sharing import StarPlan

# Reads pg_catalog, because information_schema hides what the role may not read.
_EXISTING = f"""
    SELECT n.nspname || '.' || c.relname, c.relkind IN ('r', 'p'),
        {as_bytes("pg_catalog.obj_description(c.oid, 'pg_class')")}
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname || '.' || c.relname = ANY(%s)
    ORDER BY 1"""


class ExistingTable(Record):
    label: str
    is_table: bool = True  # and not a view, an index or a sequence
    built_by: str = ""  # the id of the table whose drafts made it
    digest: str | None = None


class Collision(Record):
    label: str
    exists: bool  # it is in the warehouse, and this map did not build it
    maps: list[str]  # the other tables whose maps build it
    can_share: bool  # a dimension that one of those maps builds with the same keys
    is_table: bool = True
    built_by: str = ""  # the map that built the one in the warehouse, if any did

    @property
    def builders(self) -> list[str]:
        """Whose table has this name or will have it: maps' ids, and "" for a table that no map built."""
        return sorted({*self.maps, *([self.built_by] if self.exists else [])})


class DataAge(Record):
    profiled_on: date | None
    first_day: date
    last_day: date
    days_behind: int  # from the last day to today


def existing_tables(dsn: str, blueprint: Blueprint) -> list[ExistingTable]:
    with read_only_session(dsn, "the catalog") as session:
        return find_tables(session, blueprint)


def find_tables(session: Session, blueprint: Blueprint) -> list[ExistingTable]:
    found = session.execute(_EXISTING, [[table.label for table in (*blueprint.claimed, *blueprint.needed)]])
    return [_existing(*row) for row in found]


def _existing(label: str, is_table: bool, comment: bytes | None) -> ExistingTable:
    built_by, digest = built_from((comment or b"").decode(errors="replace")) or ("", None)
    return ExistingTable(label=label, is_table=is_table, built_by=built_by, digest=digest)


def collisions(
    blueprint: Blueprint, existing: Sequence[ExistingTable], other_maps: Mapping[str, StarPlan]
) -> list[Collision]:
    taken = {table.label: table for table in existing if table.built_by != blueprint.table_id}
    others = {table_id: one for table_id, one in sorted(other_maps.items()) if table_id != blueprint.table_id}
    own, found = StarPlan(blueprint.source_map, blueprint.options), []
    for table in blueprint.claimed:
        maps = [table_id for table_id, other in others.items() if table.label in other.builds]
        is_dimension = table.role in ("dimension", "calendar")
        can_share = is_dimension and any(others[one].provides(table.label, own) for one in maps)
        there = taken.get(table.label)
        if table.is_joint:  # only a calendar that it cannot extend is in its way
            fitting = {one for one in maps if others[one].provides(table.label, own)}
            if fitting.issuperset(maps) and (there is None or there.built_by):
                continue
        if maps or there:
            details = there.model_dump(include={"is_table", "built_by"}) if there else {}
            found.append(Collision(label=table.label, exists=bool(there), maps=maps, can_share=can_share, **details))
    return found


def freshness(blueprint: Blueprint, today: date) -> DataAge | None:
    if blueprint.outcome.date_span is None:
        return None
    first, last = blueprint.outcome.date_span
    profiled_on = blueprint.bundle.provenance.profiled_on
    return DataAge(profiled_on=profiled_on, first_day=first, last_day=last, days_behind=(today - last).days)
