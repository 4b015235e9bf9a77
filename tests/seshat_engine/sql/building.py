"""From typed rows and a map to approved drafts, and on to a warehouse of the test's own."""

import itertools
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import psycopg

from seshat_engine.bundle import Provenance, SealedBundle
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.exports.sealing import seal
from seshat_engine.maps.document import SourceMap
from seshat_engine.profile.model import ColumnProfile, Profile
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import BuildOptions
from seshat_engine.sql.drafts import make_drafts
from seshat_engine.sql.landing import bronze_csv
from seshat_engine.sql.ownership import origin_comment
from seshat_web.embedded.binaries import postgres_folder
from tests.golden.exporting import map_of, rows_of
from tests.seshat_engine.dryrun.maps import CALENDAR, drop, keep, measure, plain_map, when
from tests.seshat_engine.exports.parts import CLEARANCE, DAY
from tests.seshat_engine.sources import snapshot_of

HEADER = ["Sale ID", "Day", "Item", "Category", "Qty", "Amount", "E-mail"]
ROWS = [
    ("S1", "2024-01-30", " Tea ", "Drinks", "2", "5.00", "zelda@example.com"),
    ("S2", "2024-01-31", "Cake", "Food", "1", "3.25", "yusuf@example.com"),
    ("S3", "2024-02-02", "Tea", "Drinks", "4", "10.00", ""),
    ("S4", "2024-02-03", "", "Food", "1", "7.50", None),
    ("S5", "2024-02-03", "Cake", "Food", "junk", "", "xena@example.com"),
    ("S6", "2024-02-04", "Cake", "Food", "1", "3.25", "test-wim@example.com"),
]
_databases = itertools.count()


def named(column, silver_name):
    return column | {"rename_to": silver_name}


def sales_map(table="sales", **parts):
    """Four rows survive: S5 has no amount, and S6 is a test."""
    columns = [
        named(keep("Sale ID"), "sale_id"),
        named(keep("Day", "date", CALENDAR), "sold_on"),
        named(keep("Item", placement="dim:dim_item.item"), "item"),
        named(keep("Category", placement="dim:dim_item.category"), "category"),
        named(measure("Qty", "integer"), "qty"),
        named(measure("Amount"), "amount"),
        drop("E-mail", pii=True, reason="Personal."),
    ]
    filters = [[when("Amount", "blank")], [when("E-mail", "starts_with", value="test-")]]
    plain = plain_map(columns, **{"key": ["sale_id"], "filters": filters} | parts)
    plain["meta"] |= {"table_id": table, "grain": "one row = one sale"}
    plain["gold_star"]["fact"]["name"] = f"gold.fct_{table}"
    return plain


@dataclass
class Approved:
    sealed: SealedBundle
    snapshot: SnapshotFile

    def drafts(self, tests=(), **options):
        return make_drafts(self.sealed, CLEARANCE, BuildOptions(**options), tests)


def approved(folder, plain=None, header=HEADER, rows=ROWS, **details):
    return approved_on(snapshot_of(folder, header, rows), plain or sales_map(), **details)


def approved_feed(folder):
    """A feed of changes whose map uses every kind of derived column. Its table is called `sales` too."""
    plain = map_of("feed").to_plain()
    plain["meta"]["table_id"] = "sales"
    return approved(folder, plain, *rows_of("feed"))


def approved_on(snapshot, plain, *, revision=1, table=None, outcome=None, profile=None):
    """With `table`, the rows are taken to be that table's in a warehouse, and not a file's."""
    source_map, info = SourceMap.from_plain(plain), snapshot.info
    profile = profile or Profile(
        table=table or info.label,
        kind="db-table" if table else info.kind,
        row_count=snapshot.row_count,
        column_count=len(info.columns),
        columns=[ColumnProfile(**column.to_plain()) for column in info.columns],
    )
    provenance = Provenance(
        table_id=source_map.meta.table_id,
        revision=revision,
        source_system="tills",
        snapshot_fingerprint=snapshot.fingerprint,
        profiled_on=DAY,
        profiled_by="Ana Example",
    )
    outcome = outcome or dry_run(snapshot, source_map)
    facts = {"source_map": source_map, "profile": profile, "outcome": outcome, "questions": [], "decisions": []}
    return Approved(seal(provenance=provenance, **facts), snapshot)


class Database:
    def __init__(self, url, session):
        self.url, self.session = url, session

    def sql(self, text):
        try:
            cursor = self.session.execute(text)
        except psycopg.Error:
            self.session.execute("ROLLBACK")
            raise
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.description else None

    def psql(self, script, given=b"", **environment):
        folder = postgres_folder(self.session.info.server_version // 10_000)
        command = [folder / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", script, self.url]
        done = subprocess.run(command, input=given, capture_output=True, env=os.environ | environment)
        assert done.returncode == 0, done.stderr.decode()

    def run_deploy_script(self, checkout, url=None, **environment):
        programs = postgres_folder(self.session.info.server_version // 10_000)
        environment |= {"PATH": f"{programs}:{os.environ['PATH']}"}
        command = ["sh", checkout / "warehouse/deploy.sh", url or self.url]
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    def types_of(self, table):
        """Each column's type, spelled as a map spells it."""
        found = self.sql(
            "SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute "
            f"WHERE attrelid = '{table}'::regclass AND attnum > 0 AND NOT attisdropped"
        )
        return {name: kind.removesuffix(" without time zone").replace(" with time zone", "tz") for name, kind in found}

    def land(self, case, **options):
        blueprint = case.drafts(**options).blueprint
        table = psycopg.sql.Identifier(blueprint.bronze.schema, blueprint.bronze.name).as_string()
        columns = ", ".join(f"{psycopg.sql.Identifier(name).as_string()} text" for name in blueprint.landed.values())
        self.sql(f'CREATE SCHEMA IF NOT EXISTS "{blueprint.bronze.schema}"; DROP TABLE IF EXISTS {table}')
        self.sql(f"CREATE TABLE {table} ({columns}); COMMENT ON TABLE {table} IS '{origin_comment(blueprint)}'")
        with self.session.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)") as copy:
            for piece in bronze_csv(blueprint, case.snapshot, stand_ins=False):
                copy.write(piece)

    def deploy(self, case, **options):
        self.land(case, **options)
        drafts = case.drafts(**options)
        self.sql(drafts.silver_sql)
        self.sql(drafts.gold_sql)
        return drafts


@contextmanager
def new_database(warehouse):
    """Where the server has ICU, text does not sort by code point here, as in most warehouses."""
    name = f"built_{next(_databases)}"
    has_icu = warehouse.sql(
        "SELECT FROM pg_collation WHERE collprovider = 'i' AND current_setting('server_version_num')::int >= 150000"
    )
    locale = "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'" if has_icu else ""
    warehouse.sql(f"CREATE DATABASE {name} TEMPLATE template0 {locale}")
    url = warehouse.owner.removesuffix("postgres") + name
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as session:
        yield Database(url, session)
    warehouse.sql(f"DROP DATABASE {name} WITH (FORCE)")
