"""Times `seshat-web profile` on generated tables, beside whichever peers are installed.

From a checkout: `.venv/bin/python -m benchmarks.profile --help`.
"""

import argparse
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pyarrow.csv
from psycopg import sql

from tests.samples import Sample, till_lines, wide
from tests.warehouse import running_warehouse

_OURS = [sys.executable, "-m", "seshat_web", "profile", "--format", "json"]
_FG_DATA_PROFILING = (
    "import sys, pandas, data_profiling;"
    "data_profiling.ProfileReport(pandas.read_csv(sys.argv[1]), minimal=True, progress_bar=False).to_json()"
)


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the 24-column table; the wide one has 1/20")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--kit", metavar="PROGRAM", help="the `seshat` command of seshat-bi[db]")
    parser.add_argument("--fg", metavar="PYTHON", help="a Python that has fg-data-profiling")
    parser.add_argument("--before", metavar="FOLDER", help="an earlier checkout, to run with this Python")
    options = parser.parse_args()
    earlier = ["env", f"--chdir={options.before}", *_OURS]
    tables = [(till_lines(options.rows), "receipt_no,line_no"), (wide(options.rows // 20, 300), "sale_id")]

    print("| Table | Source | Tool | Seconds | Peak MB | Time against ours |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, running_warehouse(Path(folder)) as house:
        for sample, key in tables:
            size = f"{sample.row_count:,} × {len(sample.header)}"
            load_table(sample, house.owner)
            table = ["--dsn", house.dsn(), "--table", f"bronze.{sample.name}", "--pk", key]
            kit = {"seshat profile": [options.kit, "profile", *table, "--format", "json"]} if options.kit else {}
            _race(f"{size} | PostgreSQL", {"Seshat Web": [*_OURS, *table], **kit}, options.runs)
            file = str(sample.write_csv(Path(folder) / f"{sample.name}.csv"))
            fg = {"fg-data-profiling, minimal": [options.fg, "-c", _FG_DATA_PROFILING, file]} if options.fg else {}
            before = {"the earlier checkout": [*earlier, file, "--pk", key]} if options.before else {}
            _race(f"{size} | CSV", {"Seshat Web": [*_OURS, file, "--pk", key], **fg, **before}, options.runs)


def load_table(sample: Sample, dsn: str) -> None:
    table = sql.Identifier("bronze", sample.name)
    columns = sql.SQL(", ").join(sql.SQL("{} text").format(sql.Identifier(name)) for name in sample.header)
    with psycopg.connect(dsn, autocommit=True) as connection:
        connection.execute(sql.SQL("CREATE TABLE {} ({})").format(table, columns))
        with connection.cursor().copy(sql.SQL("COPY {} FROM STDIN (FORMAT csv)").format(table)) as copy:
            for batch in sample.batches():
                text = io.BytesIO()
                pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
                copy.write(text.getvalue())
        connection.execute(sql.SQL("VACUUM (ANALYZE) {}").format(table))


def _race(label: str, commands: dict[str, list[str]], runs: int) -> None:
    """The tools take turns, so that a busy moment slows them all."""
    rounds = [{tool: _run(tool, command) for tool, command in commands.items()} for _ in range(runs)]
    seconds = {tool: statistics.median(one[tool].seconds for one in rounds) for tool in commands}
    for tool in commands:
        peak = max(one[tool].megabytes for one in rounds)
        ratio = seconds[tool] / seconds["Seshat Web"]
        print(f"| {label} | {tool} | {seconds[tool]:.1f} | {peak:.0f} | {ratio:.2f}x |", flush=True)


def _run(tool: str, command: list[str]) -> Run:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise SystemExit(f"{tool} failed:\n{errors.read()}")
    return Run(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


if __name__ == "__main__":
    main()
