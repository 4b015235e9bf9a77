"""The incremental build of 1% more rows against the full build: `python -m benchmarks.incremental [--rows N]`.

Both run in one private PostgreSQL, on a made-up table of text with no index, under the map that the app recommends.
"""

import argparse
import tempfile
import time
from pathlib import Path

import psycopg

from seshat_engine.maps.chain import recommend_map
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.readers.connection import Session
from seshat_engine.readers.postgres import PostgresSource
from seshat_engine.snapshot import temporary_snapshot
from seshat_engine.sql.drafts import Drafts
from seshat_engine.sql.incremental.state import last_run_query
from seshat_web.embedded.postgres import Postgres
from seshat_web.embedded.supervisor import Supervisor
from tests.seshat_engine.sql.building import approved_on

_LIMIT = 0.1
_SAMPLE = 20_000  # rows that are enough to recommend a map
# Invoices of three lines, loaded each night for two years. There is a customer for every ten rows, and some are new.
_ROWS = """
    SELECT 'INV-' || lpad(invoice::text, 9, '0') AS invoice_no, (i % 3 + 1)::text AS line_no, day::text AS sale_date,
        'C' || lpad(customer::text, 8, '0') AS customer_id, 'Segment ' || customer % 7 AS customer_segment,
        'S' || store AS store_code, 'Branch ' || store AS store_name, 'Region ' || store % 4 AS region,
        'P' || product AS product_id, 'Product ' || md5(product::text) AS product_name,
        'Subcategory ' || product % 120 AS subcategory, 'Category ' || product % 24 AS category,
        (ARRAY['Cash', 'Card', 'Voucher'])[customer % 3 + invoice % 2 * (1 - customer % 3) + 1] AS payment_type,
        quantity::text, price::text AS unit_price, gross::text AS gross_amount, discount::text AS discount_amount,
        tax::text AS tax_amount, (gross - discount + tax)::text AS net_amount, day + 1 || ' 02:00:00' AS loaded_at
    FROM generate_series({first}::bigint, {last} - 1) AS i,
    LATERAL (SELECT i / 3 AS invoice, abs(hashint8extended(i, 1)) % {products} AS product,
        abs(hashint8extended(i, 2)) % 12 + 1 AS quantity OFFSET 0) AS line,
    LATERAL (SELECT DATE '2023-01-01' + (invoice * 3 * 730 / {rows})::integer AS day,
        abs(hashint8extended(invoice, 3)) % ({rows} / 10) AS customer, abs(hashint8extended(invoice, 4)) % 40 AS store,
        (product * 37 % 20000 + 50) * 0.01 AS price OFFSET 0) AS sale,
    LATERAL (SELECT quantity * price AS gross, round(quantity * price * (i % 5) * 0.05, 2) AS discount) AS amounts,
    LATERAL (SELECT round((gross - discount) * 0.14, 2) AS tax) AS taxed"""


def _rows(rows: int, first: int, last: int) -> str:
    return _ROWS.format(rows=rows, first=first, last=last, products=min(rows // 40, 5000))


def _drafts(session: Session, url: str) -> Drafts:
    session.execute(f"CREATE SCHEMA bronze; CREATE TABLE bronze.sales AS {_rows(_SAMPLE, 0, _SAMPLE)}")
    with temporary_snapshot(PostgresSource(url, "bronze", "sales")) as snapshot:
        profile = profile_snapshot(snapshot)
        case = approved_on(snapshot, recommend_map(profile, "sales").to_plain(), profile=profile)
    session.execute("TRUNCATE bronze.sales")
    return case.drafts(incremental_by="loaded_at")


def _timed(session: Session, label: str, sql: str) -> float:
    """Nothing is left for autovacuum or a checkpoint to do while the clock runs."""
    session.execute("VACUUM ANALYZE")
    session.execute("CHECKPOINT")
    started = time.perf_counter()
    session.execute(sql)
    seconds = time.perf_counter() - started
    print(f"{seconds:8.1f} s  {label}", flush=True)
    return seconds


def _checksums(session: Session, drafts: Drafts) -> list[object]:
    query = "SELECT count(*), sum(hashtextextended(built::text, 0)) FROM {} AS built"
    return [session.execute(query.format(table.label)).fetchone() for table in drafts.blueprint.targets]


def _compare(session: Session, drafts: Drafts, rows: int) -> bool:
    added, full_build = rows // 100, drafts.silver_sql + drafts.gold_sql
    print(f"{rows:,} rows into {', '.join(table.label for table in drafts.blueprint.targets)}")
    session.execute(f"INSERT INTO bronze.sales {_rows(rows, 0, rows)}")
    _timed(session, "the first incremental run, which builds in full", drafts.incremental_sql)
    session.execute(f"INSERT INTO bronze.sales {_rows(rows, rows, rows + added)}")
    ours = _timed(session, f"the incremental build of {added:,} more rows", drafts.incremental_sql)
    fell_back = any(why for _, why, _ in session.execute(last_run_query(drafts.blueprint)))
    built = _checksums(session, drafts)
    again = _timed(session, "the full build over those tables", full_build)
    session.execute("DROP SCHEMA silver, gold CASCADE")
    anew = _timed(session, "the full build with no tables yet", full_build)
    is_equal, ratio = built == _checksums(session, drafts), ours / min(again, anew)
    print(f"results {'equal' if is_equal else 'DIFFER'}{', but it BUILT IN FULL' if fell_back else ''}")
    print(f"ratio to the quicker full build {ratio:.3f}, limit {_LIMIT}")
    return is_equal and not fell_back and ratio <= _LIMIT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as home:
        postgres = Postgres(Path(home))
        with postgres.program() as program, Supervisor(Path(home)) as supervisor:
            supervisor.start(program)
            with psycopg.connect(postgres.superuser_url, autocommit=True, prepare_threshold=None) as session:
                return int(not _compare(session, _drafts(session, postgres.superuser_url), rows))


if __name__ == "__main__":
    raise SystemExit(main())
