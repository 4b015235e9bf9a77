"""The dry run and the drafts are two programs for one map. They must give the same rows and refuse the same ones."""

import random
from collections import Counter

import numpy as np
import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.dryrun.counts import filters_of
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.dryrun.vectors import Mark
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.plan import resolve
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import idents
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from seshat_engine.sql.silver import silver_parts
from seshat_engine.values import zones
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun.maps import keep, plain_map
from tests.seshat_engine.dryrun.members import members_of
from tests.seshat_engine.dryrun.strategies import BLANKS, HEADER, POOLS, plain_maps
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on

KEY = "a-made-up-key"
FAULTS = Mark.FAILED | Mark.LOSSY | Mark.COLLIDES


def sorted_out(folder, rows, source_map):
    """The rows that an approved table could hold, and those that would block its map."""
    plan, _ = resolve(source_map, HEADER)
    with evaluating(snapshot_of(folder, HEADER, rows)) as data:
        stays = data.survivors(filters_of(plan))
        misfits = np.any([data.vector(column.rule).rows(FAULTS) for column in plan.columns], axis=0) & stays
        lacking = np.any([data.vector(column.rule).rows(Mark.NULL) for column in (*plan.key, plan.fact_date)], axis=0)
        keys = data.groups(tuple(column.rule for column in plan.key)).ids
    sound = np.flatnonzero(stays & ~misfits & ~lacking)
    sound = sound if plan.key_has_occurrence else sound[np.unique(keys[sound], return_index=True)[1]]
    kept = [rows[at] for at in sound[:40]]
    copies = kept[:3] if any(one.duplicates for one in filters_of(plan)) or plan.key_has_occurrence else []
    return kept + copies + [rows[at] for at in np.flatnonzero(~stays)[:40]], [
        rows[at] for at in np.flatnonzero(misfits)
    ]


@pytest.mark.hypothesis
def test_random_maps_give_the_same_rows_on_duckdb_and_postgresql(database, tmp_path):
    database.sql(f"SET seshat.hash_key = '{KEY}'")
    compared = []

    @examples(few=5, many=150, **SLOW)
    @given(plain=plain_maps(), seed=st.integers(), hashes=st.booleans())
    def compare(plain, seed, hashes):
        dice = random.Random(seed)
        rows = list(
            dict.fromkeys(tuple(dice.choice(pool * 2 + BLANKS) for pool in POOLS.values()) for _ in range(4000))
        )
        plain["columns"][0] |= {"transform": "hmac_sha256"} if hashes else {}
        if resolve(SourceMap.from_plain(plain), HEADER)[1]:  # a rule compares the column
            del plain["columns"][0]["transform"]
        sound, misfits = sorted_out(tmp_path, rows, SourceMap.from_plain(plain))
        snapshot = snapshot_of(tmp_path, HEADER, sound)
        if dry_run(snapshot, SourceMap.from_plain(plain)).blockers:
            plain["gold_star"]["dimensions"][0]["fan_out"] = "commonest"
        source_map = SourceMap.from_plain(plain)
        case = approved_on(snapshot, plain)
        if not case.drafts().blueprint.outcome.silver_rows:  # the drafts would refuse to empty the last map's tables
            database.sql("DROP SCHEMA IF EXISTS silver, gold CASCADE")
        drafts = database.deploy(case)

        # Each map is deployed over the last one's tables, whose columns keep their places.
        for table in drafts.blueprint.targets:
            assert database.types_of(table.label) == {name: str(kind) for name, kind in table.columns.items()}
        with silver_relation(snapshot, source_map, hash_key=KEY.encode()) as silver:
            built = database.sql(f"SELECT {idents(silver.columns)} FROM silver.sales")
            assert Counter(built) == Counter(silver.fetchall())
        [members] = (table for table in drafts.blueprint.dimensions if table.name == "dim_item")
        built = database.sql(f"SELECT {idents(members.columns)} FROM gold.dim_item WHERE item_sk <> -1")
        assert Counter(row[1:] for row in built) == Counter(members_of(snapshot, source_map))
        found = reconcile(database.url, drafts.blueprint, AmountTolerance(), snapshot=snapshot)
        assert len(found.gaps) == (0 if drafts.blueprint.outcome.silver_rows else 1), found.gaps
        compared.append(drafts.blueprint.outcome.silver_rows)

        for row in misfits[:3]:
            database.sql("TRUNCATE bronze.sales")
            database.session.execute(f"INSERT INTO bronze.sales VALUES ({', '.join(['%s'] * len(row))})", row)
            with pytest.raises(psycopg.errors.RaiseException):
                database.sql(drafts.silver_sql)

    compare()
    assert sum(compared) > 50


MOMENTS = ["2024-02-29", "2023-02-29", "0000-01-01", "2024-13-01", "2024-03-01T9:05", "2024-03-01 24:00", "9:05", "now"]
MOMENTS += ["2024-03-01T10:00:00.5+0530", "2024-07-01 10:00", "23:59:59.999999", "2024-03-01T10:00Z", "0001-01-01"]
COUNTS = [
    "0",
    "0.5",
    "1",
    "59",
    "59.99999999999",
    "60",
    "60.5",
    "61",
    "45365",
    "45365.420243055556",
    "45365,5",
    "45,365",
]
COUNTS += ["45382.1", "2958465.99999", "2958466", "-1", "-0.0000005", "1710410709", "1710410709123.4565", "1e5", "+1"]
COUNTS += ["253402300799.999999", "253402300800", "-62135596800", "-62135596801", "9" * 15, "9" * 40, f"1.{'9' * 60}"]


@pytest.mark.parametrize(
    ("silver_type", "rules", "texts"),
    [
        *((kind, {}, MOMENTS) for kind in ("date", "time", "timestamp", "timestamptz")),
        ("timestamptz", {"time_zone": "CET"}, [*MOMENTS, "2024-03-31 02:30", "2024-10-27 02:30"]),
        *(
            (kind, {"date_format": count, "time_zone": "Europe/Berlin"}, COUNTS)
            for kind in ("date", "time", "timestamp", "timestamptz")
            for count in ("excel_serial", "epoch_seconds", "epoch_milliseconds")
        ),
        ("time", {"date_format": "%H:%M:%S.%N"}, ["23:59:59.9999999", "1:00:00.5", "1:00:00.1234567891", "1:00:00."]),
        ("date", {"date_format": "%b %_d %Y"}, ["Mar  4 2024", "Mär 14 2024", "Mar   4 2024", "Feb 30 2024"]),
        ("date", {"date_format": "%_m/%_d/%Y"}, [" 4/ 3/2024", "12/13/2024", "13/ 1/2024", "1/ 1/0000"]),
        ("date", {"date_format": "%d%m%1930y"}, ["010129", "010130", "290200", "290201", "1124"]),
        ("date", {"date_format": "%d. %B %1900y"}, ["29. Februar 00", "1. MÄRZ 99", "1. xyz 99"]),
        *(("date", {"date_format": one}, ["2024-03", "Mar-24", "2024-13"]) for one in ("%Y-%m", "%b-%y")),
        (
            "timestamptz",
            {"date_format": "%d/%m/%Y %H:%M %Z or %d/%m/%Y %H:%M %Q or %d/%m/%Y", "time_zone": "Asia/Kolkata"},
            [f"27/10/2024 02:30 {zone}" for zone in ("PST", "NST", "IST", "CST", "XYZ", "Mars/Base", *zones.PLACES)]
            + ["31/03/2024 02:30 Europe/Berlin", "31/03/2024", "01/01/0001 00:00 JST", "31/03/2024 02:30"],
        ),
        ("numeric(4,2)", {"round": True}, ["1.005", "-1.005", "0.30000000000000004", "99.995", "5e-3", "-0.004"]),
        ("integer", {"round": True}, ["0.5", "-2.5", "0.4999999999999999999999999999999999999999999", "2147483647.5"]),
        ("date", {"date_format": "%d-%b-%y"}, ["1-Mar-68", "01-MAR-69", "30-feb-24", "1-Xyz-24", "1-March-24"]),
        ("date", {"date_format": "%A, %B %d [%Y]"}, ["Friday, May 3 [2024]", "Fryday, May 3 [2024]", "May 3"]),
        ("date", {"date_format": "%d. %B %Y"}, ["1. März 2024", "1. MÄRZ 2024", "30. février 2024", "1. Mär 2024"]),
        ("date", {"date_format": "%d%b%y"}, ["2janv.24", "2AOÛT24", "2Sept24", "2May.24", "2enero24", "2xyz.24"]),
        ("date", {"date_format": "%b. %d, %Y"}, ["Okt. 2, 2024", "Oct.. 2, 2024", "Oct 2, 2024"]),
        ("time", {"date_format": "%H:%M:%S.%f0"}, ["10:00:00.1234560", "10:00:00.1234567"]),
        ("date", {"date_format": "%Y%m%d"}, ["20240301", "20241301", "2024-03-01"]),
        (
            "timestamp",
            {"date_format": "%m/%d/%Y %I:%M %p"},
            ["3/1/2024 12:05 am", "3/1/2024 12:05 PM", "3/1/2024 0:05 PM"],
        ),
        ("time", {"date_format": "%H.%M.%S,%f"}, ["1.02.03,05", "24.00.00,0", "1.02.60,0"]),
        ("timestamptz", {"date_format": "%Y %H%z"}, ["2024 10+02", "2024 10-0330", "2024 10-00:30", "2024 10"]),
        ("timestamptz", {"date_format": "%d.%m.%Y", "time_zone": "Africa/Cairo"}, ["26.04.2024", "1.1.2024"]),
        (
            "numeric(9,2)",
            {"number_format": {"thousands": ",", "symbol": "$"}},
            ["$1,23,456.5", "($ 5)", "5-", "$", "1,2"],
        ),
        (
            "integer",
            {"number_format": {"thousands": "'", "accounting": True}},
            ["1'000", "1’000", "−5", "٣", "1e+3", "5."],
        ),
        ("boolean", {"true_values": ["Sí"], "false_values": ["НЕТ"]}, ["SÍ", "нет", "True", "t", "yes"]),
        ("text", {"letter_case": "upper"}, ["straße", "ıi", "ǆ", "ᾳ", "𐐨", "شاي"]),
        ("text", {"letter_case": "lower"}, ["ΟΔΟΣ", "İI", "ẞ"]),
        (
            "text",
            {"repair_encoding": True},
            ["â‚¬5", "ðŸ˜€", "Ã", "Ã©é", "í\u00a0€", "\u00a0Ã©\u00a0", "Â\u00a0", "Ã© ش"],
        ),
    ],
)
def test_both_engines_read_a_text_alike(database, tmp_path, silver_type, rules, texts):
    snapshot = snapshot_of(tmp_path, ["id", "cell"], [(f"{n:03}", text) for n, text in enumerate(texts)])
    plain = plain_map([keep("id"), keep("cell", silver_type, **rules)])
    case = approved_on(snapshot, plain, outcome=Outcome(source_rows=0, dropped_rows=0, silver_rows=0))
    database.land(case)
    dialect = SqlDialect()
    parts = silver_parts(case.drafts().blueprint, dialect)
    query = f"SELECT {', '.join(parts.columns.values())} FROM {parts.relations} ORDER BY 1"
    with silver_relation(snapshot, SourceMap.from_plain(plain)) as silver:
        assert database.sql("\n".join([*dialect.definitions, query])) == silver.fetchall()
