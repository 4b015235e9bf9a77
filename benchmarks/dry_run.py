"""How soon the ledger is fresh after an edit: `python -m benchmarks.dry_run [--rows N] [--columns N]`.

Each edit builds on the one before, in one process, as on the dry run's worker. The table is made up.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.rows import sample_rows
from seshat_engine.maps.document import DEGENERATE, MEASURE, SourceMap
from seshat_engine.progress import Progress
from seshat_engine.snapshot import SnapshotFile, new_key, write_snapshot
from seshat_engine.source import SourceColumn, SourceInfo

Plain = dict[str, Any]

_BATCH_ROWS = 100_000
_SALES = {
    "invoice_no": ("text", DEGENERATE),
    "line_no": ("smallint", DEGENERATE),
    "sold_on": ("date", "dim:dim_date.full_date"),
    "product": ("text", "dim:dim_product.product"),
    "category": ("text", "dim:dim_product.category"),
    "customer": ("text", "dim:dim_customer.customer"),
    "email": ("text", "dim:dim_customer.email"),
    "qty": ("integer", MEASURE),
    "price": ("numeric(12,2)", DEGENERATE),
    "total": ("numeric(18,2)", MEASURE),
}


def _columns(width: int) -> dict[str, tuple[str, str]]:
    more = {f"label_{n}": ("text", DEGENERATE) for n in range(width) if n % 3}
    more |= {f"amount_{n}": ("numeric(18,2)", MEASURE) for n in range(0, width, 3)}
    in_turn = sorted(more.items(), key=lambda item: int(item[0].partition("_")[2]))
    return _SALES | dict(in_turn[: width - len(_SALES)])


class MadeUpSales:
    def __init__(self, rows: int, width: int) -> None:
        self._rows, self._names = rows, list(_columns(width))
        self.info = SourceInfo(label="sales", kind="csv", columns=[SourceColumn(name=name) for name in self._names])

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        random = np.random.default_rng(1)

        def texts(numbers: Any, prefix: str = "", blanks: float = 0) -> pa.Array:
            spelled = pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")
            return pc.if_else(random.random(len(spelled)) < blanks, " ", spelled)

        for start in range(0, self._rows, _BATCH_ROWS):
            row = np.arange(start, min(start + _BATCH_ROWS, self._rows))
            product, qty = random.integers(5000, size=len(row)), random.integers(-1, 13, len(row))
            customer, cents = random.integers(self._rows // 10 + 1, size=len(row)), product * 4 + 50
            days = np.datetime64("2023-01-01") + row * 730 // self._rows
            arrays = [texts(row // 3, "INV-"), texts(row % 3 + 1), texts(days), texts(product, "P", 0.02)]
            arrays += [texts(product % 24, "Category "), texts(customer, "C", 0.08), texts(customer, "buyer-", 0.2)]
            arrays += [texts(qty, blanks=0.01), texts(cents / 100), texts(qty * cents / 100, blanks=0.03)]
            for name in self._names[len(arrays) :]:
                drawn = random.integers(100_000, size=len(row))
                arrays.append(texts(drawn / 100, blanks=0.02) if "amount" in name else texts(drawn % 300, "L", 0.02))
            yield pa.RecordBatch.from_arrays(arrays, names=self._names)


def first_map(width: int) -> Plain:
    columns, key = _columns(width), ["invoice_no", "line_no"]

    def placed(prefix: str) -> list[str]:
        return [name for name, (_, place) in columns.items() if place.startswith(prefix)]

    return {
        "meta": {"table_id": "sales", "primary_key": key},
        "columns": [
            {"source_name": name, "rename_to": name, "silver_type": silver_type, "gold_placement": place}
            for name, (silver_type, place) in columns.items()
        ],
        "row_filters": [],
        "derived_columns": [],
        "gold_star": {
            "fact": {"name": "fct_sales", "business_key": key, "measures": placed(MEASURE)},
            "dimensions": [
                {"name": f"dim_{name}", "surrogate_key": f"{name}_sk", "attributes": placed(f"dim:dim_{name}.")}
                for name in ("product", "customer")
            ],
            "degenerate_dimensions": placed(DEGENERATE),
            "date_dimension": {"name": "dim_date"},
        },
    }


def _edits(plain: Plain) -> dict[str, Callable[[], object]]:
    column = {one["source_name"]: one for one in plain["columns"]}
    add_filter, derive = plain["row_filters"].append, plain["derived_columns"].append
    gross = {"operator": "multiply", "operands": [{"column": "qty"}, {"column": "price"}]}
    small = {"column": "qty", "is": "less_than", "value": "2"}
    serial, latest = {"separator": "-", "part": 2}, {"per": ["invoice_no", "line_no"], "by": ["sold_on"]}
    share = {"amount": "price", "per": ["product"], "by": "qty"}
    return {
        "first run, cold": lambda: None,
        "change the grain's wording": lambda: plain["meta"].update(grain="one row = one line"),
        "change a measure's type": lambda: column["total"].update(silver_type="numeric(14,2)"),
        "add a null token": lambda: column["email"].update(null_tokens=["N/A"]),
        "change a key part's case": lambda: column["invoice_no"].update(letter_case="lower"),
        "add a filter on blanks": lambda: add_filter({"id": "F1", "drop_when": [{"column": "product", "is": "blank"}]}),
        "add a filter on a number": lambda: add_filter({"id": "F2", "drop_when": [small]}),
        "change that filter": lambda: small.update(value="3"),
        "drop duplicate rows": lambda: add_filter({"id": "F3", "drop_duplicates": True}),
        "fill from an identity": lambda: column["total"].update(fill_from=gross),
        "add a formula": lambda: derive({"name": "gross", "type": "numeric(18,2)", "formula": gross}),
        "split a text": lambda: derive({"name": "serial", "derived_from": "invoice_no", "split": serial}),
        "keep the latest rows": lambda: add_filter({"id": "F4", "keep_latest": latest}),
        "spread an amount": lambda: derive({"name": "share", "type": "numeric(18,2)", "allocate": share}),
    }


def _write(rows: int, width: int, path: Path, key: bytes) -> None:
    write_snapshot(MadeUpSales(rows, width), path, key)


def timed(label: str, work: Callable[[], object]) -> None:
    started, used = time.perf_counter(), time.process_time()
    work()
    print(f"{label:30}{time.perf_counter() - started:8.2f}{time.process_time() - used:8.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=24, help=f"at least {len(_SALES)}")
    options = parser.parse_args()
    width = max(options.columns, len(_SALES))
    with tempfile.TemporaryDirectory() as folder:
        path, key = Path(folder) / "sales.parquet", new_key()
        # Another process makes the table, so that the peak memory below is the dry run's own.
        writer = multiprocessing.get_context("spawn").Process(target=_write, args=(options.rows, width, path, key))
        writer.start()
        writer.join()
        snapshot, plain = SnapshotFile(path, key), first_map(width)

        def run() -> None:
            if blockers := dry_run(SnapshotFile(path, key), SourceMap.from_plain(plain)).blockers:
                sys.exit(f"The benchmark's map is blocked: {blockers[0].message}")

        print(f"{f'{options.rows:,} rows x {width} columns':30}  wall s   CPU s")
        for label, edit in _edits(plain).items():
            edit()
            timed(label, run)
        timed("20 sample rows", lambda: sample_rows(snapshot, SourceMap.from_plain(plain), masked=()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory: {peak / (2**20 if sys.platform == 'darwin' else 2**10):,.0f} MB")


if __name__ == "__main__":
    main()
