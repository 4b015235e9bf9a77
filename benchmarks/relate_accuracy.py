"""Measures how many of some databases' declared keys are found without being told.

From a checkout: `.venv/bin/python -m benchmarks.relate_accuracy FOLDER`. Each folder in it is a database: a CSV file
for each table, and `keys.txt` with a line for each foreign key, such as `lines.shop+order_no > orders.shop+no`.
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import mean

from seshat_engine.relationships.find import find_relationships
from seshat_engine.relationships.model import ProfiledTable
from seshat_web.cli.relate import file_sources, profile_tables

Edge = tuple[str, str, frozenset[tuple[str, str]]]  # the two tables, and the pairs of columns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--errors", action="store_true", help="also list what was missed or made up")
    options = parser.parse_args()
    print("| Database | Tables | Keys | Proposed | Right | Precision | Recall | F |\n|---|---|---|---|---|---|---|---|")
    counts, errors = [], []
    for keys in sorted(options.folder.glob("*/keys.txt")):
        with ExitStack() as stack:
            tables = profile_tables(file_sources(sorted(keys.parent.glob("*.csv"))), stack)
            truth, found = declared_edges(keys, tables), found_edges(tables)
        counts.append((len(tables), len(truth), len(found), len(truth & found)))
        errors += [f"{keys.parent.name}: missed {_shown(edge)}" for edge in truth - found]
        errors += [f"{keys.parent.name}: not declared: {_shown(edge)}" for edge in found - truth]
        _print_row(keys.parent.name, counts[-1])
    if not counts:
        raise SystemExit(f"No folder in {options.folder} has a keys.txt.")
    _print_row("All", [sum(column) for column in zip(*counts, strict=True)])
    print(f"\nMean F of the databases: {mean(_scores(*one[1:])[2] for one in counts):.2f}")
    if options.errors:
        print(*sorted(errors), sep="\n")


def declared_edges(path: Path, tables: Sequence[ProfiledTable]) -> set[Edge]:
    """Without those on a column that is always blank, which no row can prove."""
    profiles, edges = {table.name: table.profile for table in tables}, set()
    for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
        (table, ours), (other, theirs) = (end.strip().split(".", 1) for end in line.split(">"))
        if table in profiles and all(profiles[table].by_name[name].distinct_values for name in ours.split("+")):
            edges.add((table, other, frozenset(zip(ours.split("+"), theirs.split("+"), strict=True))))
    return edges


def found_edges(tables: Sequence[ProfiledTable]) -> set[Edge]:
    return {
        (one.child.table, one.parent.table, frozenset(zip(one.child.columns, one.parent.columns, strict=True)))
        for one in find_relationships(tables)
    }


def _scores(keys: int, proposed: int, right: int) -> tuple[float, float, float]:
    return right / max(proposed, 1), right / max(keys, 1), 2 * right / max(keys + proposed, 1)


def _print_row(name: str, counts: Sequence[int]) -> None:
    print("", name, *counts, *(f"{score:.2f}" for score in _scores(*counts[1:])), "", sep=" | ", flush=True)


def _shown(edge: Edge) -> str:
    ours, theirs = map("+".join, zip(*sorted(edge[2]), strict=True))
    return f"{edge[0]}.{ours} > {edge[1]}.{theirs}"


if __name__ == "__main__":
    main()
