"""How soon the ledger of a fact with four lookups follows an edit: `python -m benchmarks.lookups [--rows N]`.

Each edit builds on the one before, in one process, as on the dry run's worker. The tables are made up.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.dry_run import Plain, timed
from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps.document import DEGENERATE, MEASURE, SourceMap
from seshat_engine.progress import Progress
from seshat_engine.snapshot import SnapshotFile, new_key, write_snapshot
from seshat_engine.source import SourceColumn, SourceInfo

_Columns = dict[str, tuple[str, Any]]  # by name, the silver type and the values
_DAYS, _PRODUCTS, _CURRENCIES = 730, 5000, 12


class _Table:
    def __init__(self, columns: _Columns) -> None:
        self._arrays = {name: pa.array(values).cast(pa.string()) for name, (_, values) in columns.items()}
        self.info = SourceInfo(label="made up", kind="csv", columns=[SourceColumn(name=name) for name in columns])

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        yield from pa.table(self._arrays).to_batches(100_000)


def _tables(rows: int) -> dict[str, _Columns]:
    """Three lines to an order, and ten lines to a customer. Each table's key comes first."""
    draw, first_day = np.random.default_rng(1).integers, np.datetime64("2023-01-01")
    line, order, customer = np.arange(rows), np.arange(rows // 3 + 1), np.arange(rows // 10 + 1)
    product, sold, rate = np.arange(_PRODUCTS), draw(_PRODUCTS, size=rows), np.arange(_DAYS * _CURRENCIES)

    def text(prefix: str, numbers: Any) -> tuple[str, pa.Array]:
        return "text", pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    return {
        "lines": {
            "order_id": text("O", line // 3),
            "line_no": ("smallint", line % 3 + 1),
            "product_id": text("P", sold),
            "qty": ("integer", draw(1, 13, rows)),
            "price": ("numeric(12,2)", (sold * 4 + 50) / 100),
        },
        "orders": {
            "order_id": text("O", order),
            "customer_id": text("C", draw(len(customer), size=len(order))),
            "ordered_on": ("date", first_day + order * _DAYS // len(order)),
            "currency": text("CUR", draw(_CURRENCIES, size=len(order))),
            "freight": ("numeric(12,2)", draw(5000, size=len(order)) / 100),
        },
        "customers": {"customer_id": text("C", customer), "country": text("Country ", customer % 40)},
        "products": {"product_id": text("P", product), "category": text("Category ", product % 24)},
        "rates": {
            "currency": text("CUR", rate // _DAYS),
            "since": ("date", first_day + rate % _DAYS),
            "rate": ("numeric(8,4)", draw(5000, 15000, len(rate)) / 10_000),
        },
    }


def _map_of(table: str, columns: _Columns) -> Plain:
    key = list(columns)[: 2 if table in ("lines", "rates") else 1]
    places = {name: MEASURE if name == "qty" else DEGENERATE for name in columns}
    return {
        "meta": {"table_id": table, "primary_key": key},
        "columns": [
            {"source_name": name, "rename_to": name, "silver_type": silver_type, "gold_placement": places[name]}
            for name, (silver_type, _) in columns.items()
        ],
        "row_filters": [],
        "gold_star": {
            "fact": {"name": f"fct_{table}", "business_key": key, "measures": [*{"qty"} & columns.keys()]},
            "degenerate_dimensions": [name for name in columns if places[name] == DEGENERATE],
        },
    }


def _join(lines: Plain, tables: dict[str, _Columns]) -> None:
    taken = {"orders": ["customer_id", "ordered_on", "currency"], "customers": ["country"]}
    taken |= {"products": ["category"], "rates": ["rate"]}
    lines["lookups"] = [
        {"id": table, "table": table, "match": {key: key}} for table in taken for key in list(tables[table])[:1]
    ]
    lines["lookups"][-1]["as_of"] = {"column": "ordered_on", "from": "since"}
    net = {"operator": "multiply", "operands": [{"column": "qty"}, {"column": "price"}]}
    lines["derived_columns"] = [
        *(_take(tables, table, name) for table, names in taken.items() for name in names),
        {"name": "net", "type": "numeric(18,2)", "derived_from": "price", "formula": net},
    ]
    lines["derived_columns"][1]["gold_placement"] = "dim:dim_date.full_date"
    star = lines["gold_star"]
    star["fact"]["measures"].append("net")
    star["date_dimension"] = {"name": "dim_date"}
    star["dimensions"] = [
        {"name": "dim_customer", "surrogate_key": "customer_sk", "attributes": ["customer_id", "country"]}
    ]


def _take(tables: dict[str, _Columns], table: str, name: str) -> Plain:
    return {"name": name, "type": tables[table][name][0], "derived_from": "order_id", "lookup": table, "take": name}


def _edits(maps: dict[str, Plain], tables: dict[str, _Columns]) -> dict[str, Callable[[], object]]:
    lines = maps["lines"]
    column = {(table, one["source_name"]): one for table, plain in maps.items() for one in plain["columns"]}
    abroad = {"id": "F1", "drop_when": [{"column": "country", "is": "one_of", "values": ["Country 7"]}]}
    retired = {"id": "F1", "drop_when": [{"column": "category", "is": "one_of", "values": ["Category 3"]}]}
    in_euros = {"operator": "multiply", "operands": [{"column": "net"}, {"column": "rate"}]}
    euros = {"name": "euros", "type": "numeric(18,2)", "formula": in_euros}
    return {
        "first run, cold": lambda: None,
        "change the grain's wording": lambda: lines["meta"].update(grain="one row = one line"),
        "change a measure's type": lambda: column["lines", "qty"].update(silver_type="bigint"),
        "take another column": lambda: lines["derived_columns"].append(_take(tables, "orders", "freight")),
        "drop unmatched products": lambda: lines["lookups"][2].update(unmatched="drop"),
        "filter on a taken column": lambda: lines["row_filters"].append(abroad),
        "clean a matched column": lambda: column["lines", "product_id"].update(letter_case="upper"),
        "clean the order's id": lambda: column["lines", "order_id"].update(letter_case="upper"),
        "filter the products": lambda: maps["products"]["row_filters"].append(retired),
        "clean the orders' customer": lambda: column["orders", "customer_id"].update(letter_case="upper"),
        "reword the orders' map": lambda: maps["orders"]["meta"].update(grain="one row = one order"),
        "compute with the rate": lambda: lines["derived_columns"].append(euros),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    tables, key = _tables(rows := parser.parse_args().rows), new_key()
    maps = {table: _map_of(table, columns) for table, columns in tables.items()}
    _join(maps["lines"], tables)
    with tempfile.TemporaryDirectory() as folder:
        for table, columns in tables.items():
            write_snapshot(_Table(columns), Path(folder, table), key)

        def run() -> None:
            opened = {
                table: OtherTable(SnapshotFile(Path(folder, table), key), SourceMap.from_plain(plain))
                for table, plain in maps.items()
            }
            lines = opened.pop("lines")
            if blockers := dry_run(JoinedRows(lines.snapshot, opened), lines.source_map).blockers:
                sys.exit(f"The benchmark's map is blocked: {blockers[0].message}")

        print(f"{f'{rows:,} lines, 4 lookups':30}  wall s   CPU s")
        for label, edit in _edits(maps, tables).items():
            edit()
            timed(label, run)


if __name__ == "__main__":
    main()
