"""Runs an incremental build beside a full one."""

from collections import Counter

import psycopg

from seshat_engine.sql.incremental.state import last_run_query
from seshat_engine.sql.quoting import idents
from tests.seshat_engine.dryrun.maps import drop
from tests.seshat_engine.sql import stores
from tests.seshat_engine.sql.building import HEADER, ROWS, approved, sales_map

LOAD = "load_id"
FIRST = "2024-03-01 06:00:00"


def with_load(plain):
    return plain | {"columns": [*plain["columns"], drop(LOAD)]}


def with_surrogate(plain):
    """The fact's key is then a number that each row gets in the order of silver's key."""
    name = f"fct_{plain['meta']['table_id']}_sk"
    plain["derived_columns"].append(
        {"name": name, "derived_from": plain["columns"][0]["source_name"], "generate": "surrogate"}
    )
    plain["gold_star"]["fact"]["business_key"] = [name]
    return plain


def loaded(folder, plain=None, header=HEADER, rows=ROWS, **details):
    """An approved table whose rows came in one batch. Its map drops the column that says so."""
    rows = [(*row, FIRST) for row in rows]
    return approved(folder, with_load(plain or sales_map()), [*header, LOAD], rows, **details)


def loaded_stores(folder):
    maps = stores.store_maps()
    del maps["returns"]
    maps["lines"] = with_load(maps["lines"])
    return stores.approved_stores(folder, maps, lines=[(*row, FIRST) for row in stores.ROWS["lines"]])


def started(database, case, **options):
    database.land(case)
    drafts = case.drafts(incremental_by=LOAD, **options)
    database.sql(drafts.incremental_sql)
    return drafts


def contents(database, drafts):
    tables = drafts.blueprint.silver, *drafts.blueprint.gold
    return {one.label: Counter(database.sql(f"SELECT {idents(one.columns)} FROM {one.label}")) for one in tables}


def of_full_build(database, drafts):
    """What the migrations would leave, or None if they would stop. They are rolled back."""
    try:
        database.sql((drafts.silver_sql + drafts.gold_sql).replace("\nCOMMIT;\n", "\n"))
    except (psycopg.errors.RaiseException, psycopg.IntegrityError):
        return None
    found = contents(database, drafts)
    database.sql("ROLLBACK")
    return found


def last_run(database, drafts):
    """By table, why it was built in full, or else how many rows it read."""
    return {table: why or rows for table, why, rows in database.sql(last_run_query(drafts.blueprint))}


def refreshed(database, drafts):
    """Runs the incremental build, which must end where the full one would."""
    expected = of_full_build(database, drafts)
    database.sql(drafts.incremental_sql)
    assert contents(database, drafts) == expected
    return last_run(database, drafts)
