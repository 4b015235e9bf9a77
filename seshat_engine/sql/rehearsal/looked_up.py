"""Puts the tables that a map looks up into a sandbox: built by their own drafts, or filled with a test's rows."""

from collections.abc import Sequence

from seshat_engine.errors import InputError
from seshat_engine.progress import Progress
from seshat_engine.sql import migrations
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.drafts import ApprovedRows
from seshat_engine.sql.ownership import MARK
from seshat_engine.sql.quoting import ident
from seshat_engine.sql.rehearsal.sandbox import Sandbox


def build_looked_up(db: Sandbox, tables: Sequence[ApprovedRows], blueprint: Blueprint, progress: Progress) -> None:
    """Leaves their silver, and the dimensions that `blueprint` shares. Their other names may be taken again."""
    shared = {(table.owner, table.label) for table in blueprint.gold}
    for other in reversed(tables):  # an owner's gold may need a dimension of yet another table
        if any(owner == other.drafts.blueprint.table_id for owner, _ in shared):
            shared |= {(table.owner, table.label) for table in other.drafts.blueprint.gold}
    for other in tables:
        theirs, scripts = other.drafts.blueprint, [other.drafts.silver_sql]
        if other.snapshot is None:
            raise InputError(
                f"The rows of {theirs.table_id} that this map was approved on are gone. Have it approved on new ones."
            )
        db.load_bronze(theirs, other.snapshot, progress, may_be_newer=True)
        spent = [theirs.bronze]
        if any(owner == theirs.table_id for owner, _ in shared):
            scripts += [*migrations.stand_ins_for_shared(theirs), other.drafts.gold_sql]
            spent += (one for one in theirs.gold if not one.owner and (theirs.table_id, one.label) not in shared)
        progress.report(f"Building {theirs.table_id}")
        if failure := db.run(scripts):
            raise InputError(f"The drafts of {theirs.table_id}, which are needed first, stopped. {failure.message}")
        db.session.execute(f"DROP TABLE {', '.join(map(SqlDialect().table, spent))}")


def make_empty(db: Sandbox, blueprint: Blueprint) -> None:
    """Makes each silver table that is looked up, with only the columns that are read."""
    for table in blueprint.looked_up.values():
        name = SqlDialect().table(table)
        columns = ", ".join(f"{ident(column)} {kind}" for column, kind in table.columns.items())
        db.session.execute(
            f"CREATE SCHEMA IF NOT EXISTS {ident(table.schema)}; CREATE UNLOGGED TABLE {name} ({columns});"
            f"COMMENT ON TABLE {name} IS '{MARK} {table.owner}, as a test gives it'"
        )


def refill(db: Sandbox, table: WarehouseTable, rows: Sequence[Sequence[str | None]]) -> None:
    name = SqlDialect().table(table)
    db.session.execute(f"TRUNCATE {name}")
    with db.session.cursor().copy(f"COPY {name} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
