"""Tries a map on made-up rows, to learn what a test should expect of them."""

from dataclasses import dataclass, field, replace

import numpy as np

from seshat_engine.dryrun.counts import filters_of
from seshat_engine.dryrun.typed_rows import evaluating_rows
from seshat_engine.dryrun.vectors import Mark
from seshat_engine.maps import rules
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.rehearsal.taken_cells import TakenCells
from seshat_engine.sql.rehearsal.unpivoted import can_be_made
from seshat_engine.sql.transform_tests import Cells, OtherRows, cell_text


@dataclass(frozen=True)
class TriedRow:
    given: Cells
    silver: Cells
    dropped_by: list[str]
    is_valid: bool  # the SQL draft would accept it
    looked_up: OtherRows = field(default_factory=dict)


class RowTrial:
    """Tries a map on rows that also have a cell for each value that they take. `blueprint` reads those cells."""

    def __init__(self, joined: Blueprint) -> None:
        self.cells = TakenCells(joined)
        self.blueprint = self.cells.blueprint

    def rows(
        self, rows: list[Cells], *, as_copies: bool = False, together: bool = False, looked_up: OtherRows | None = None
    ) -> list[TriedRow]:
        """Dry-runs each row as if it were alone in the table, or a duplicate of another, or else all as one table.

        The other tables hold `looked_up`, or else what the rows' cells ask for.
        """
        shared = {} if together and looked_up is None else looked_up
        tables: list[OtherRows] = [{} if shared is None else shared for _ in rows]
        rows = self.cells.matched(rows, tables, add_rows=looked_up is None) if rows else []
        tried = []
        for one, others in zip(_try_rows(self.blueprint, rows, as_copies, together), tables, strict=True):
            if self.cells.repeat_a_key(others):  # the build stops before any row is dropped
                tried.append(replace(one, looked_up=others, is_valid=False, dropped_by=[]))
            else:
                is_valid = one.is_valid and not self.cells.is_blocked(one.given)
                tried.append(replace(one, looked_up=others, is_valid=is_valid))
        return tried


def _try_rows(blueprint: Blueprint, rows: list[Cells], as_copies: bool, together: bool) -> list[TriedRow]:
    plan, positions = blueprint.plan, np.arange(len(rows))
    required = {*blueprint.silver.key, plan.fact_date.name if plan.fact_date else ""}
    with evaluating_rows(rows, [column.rule for column in plan.columns], each_alone=not together) as data:
        matches = {
            rule_id: data.matches(replace(one, duplicates=False) if as_copies else one)
            for rule_id, one in plan.filters
            if one
        }
        values, is_faulty = {}, np.zeros(len(rows), np.bool_)
        for latest in (data.latest_rows(one) for one in filters_of(plan) if isinstance(one, rules.Superseded)):
            is_faulty |= latest.tied | latest.unfit
        for column in plan.columns:
            vector = data.vector(column.rule)
            values[column.name] = vector.take(positions).to_pylist()
            faults = Mark.FAILED | Mark.LOSSY | Mark.COLLIDES
            is_faulty |= vector.rows(faults | Mark.NULL if column.name in required else faults)
    sources = {column.name: column.rule.sources for column in plan.columns}
    return [
        TriedRow(
            given=row,
            silver={name: cell_text(cells[at]) for name, cells in values.items() if sources[name] <= row.keys()},
            dropped_by=[rule_id for rule_id, matched in matches.items() if matched[at] and is_possible],
            is_valid=is_possible and not is_faulty[at],
        )
        for at, row in enumerate(rows)
        for is_possible in [can_be_made(row, blueprint.source_map.unpivot)]
    ]
