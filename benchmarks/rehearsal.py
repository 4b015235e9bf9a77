"""A rehearsal against psql with the same rows and drafts: `python -m benchmarks.rehearsal [--rows N]`.

Both use one private PostgreSQL. The table is made up, and psql's CSV is written before its clock starts.
"""

import argparse
import subprocess
import tempfile
import time
from datetime import date
from pathlib import Path

import psycopg

from seshat_engine.bundle import Clearance, Provenance, Signature
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.exports.sealing import seal
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.maps.chain import recommend_map
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.snapshot import SnapshotFile, temporary_snapshot
from seshat_engine.sql.drafts import Drafts, make_drafts
from seshat_engine.sql.landing import bronze_csv
from seshat_engine.sql.rehearsal.run import rehearse
from seshat_web.embedded.binaries import postgres_folder
from seshat_web.embedded.postgres import Postgres
from seshat_web.embedded.supervisor import Supervisor
from tests.samples import clean_sales

_LIMIT = 1.5


def _drafts_for(snapshot: SnapshotFile) -> Drafts:
    """The recommended map, under a made-up approval. A few rows are enough to recommend it."""
    with temporary_snapshot(clean_sales(2000)) as few:
        profile = profile_snapshot(few)
    source_map, day = recommend_map(profile, "sales"), date(2026, 1, 1)
    provenance = Provenance(
        table_id="sales",
        revision=1,
        source_system="upload",
        snapshot_fingerprint=snapshot.fingerprint,
        profiled_on=day,
        profiled_by="Benchmark",
    )
    outcome = dry_run(snapshot, source_map)
    sealed = seal(
        provenance=provenance, source_map=source_map, profile=profile, outcome=outcome, questions=[], decisions=[]
    )
    signature = Signature(name="Benchmark", role="governance", on=day)
    return make_drafts(sealed, Clearance(submitted=signature, approvals=[signature]))


def _with_psql(postgres: Postgres, drafts: Drafts, csv: Path) -> float:
    with psycopg.connect(postgres.superuser_url, autocommit=True) as admin:
        admin.execute("CREATE DATABASE by_hand")
        psql = postgres_folder(admin.info.server_version // 10_000) / "psql"
        script = csv.with_name("build.psql")
        script.write_text(sql_files(drafts)["warehouse/landing/sales.psql"] + drafts.silver_sql + drafts.gold_sql)
        started = time.perf_counter()
        with csv.open("rb") as rows:
            command = [str(psql), "-Xq", "-f", str(script), postgres.url("by_hand", "postgres")]
            subprocess.run(command, stdin=rows, check=True, capture_output=True)
        seconds = time.perf_counter() - started
        admin.execute("DROP DATABASE by_hand")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as home, temporary_snapshot(clean_sales(rows)) as snapshot:
        folder, drafts = Path(home), _drafts_for(snapshot)
        with (folder / "sales.csv").open("wb") as file:
            file.writelines(bronze_csv(drafts.blueprint, snapshot, stand_ins=False))
        postgres = Postgres(folder)
        with postgres.program() as program, Supervisor(folder) as supervisor:
            supervisor.start(program)
            peer = _with_psql(postgres, drafts, folder / "sales.csv")
            started = time.perf_counter()
            passed = rehearse(postgres.superuser_url, drafts, snapshot).passed
            ours = time.perf_counter() - started
    print(f"{rows:,} rows: psql {peer:.1f} s, rehearsal {ours:.1f} s ({'passed' if passed else 'FAILED'})")
    print(f"ratio {ours / peer:.2f}, limit {_LIMIT}")
    return int(not passed or ours / peer > _LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
