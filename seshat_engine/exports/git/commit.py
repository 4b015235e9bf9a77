"""Plans one commit: a table's export, the tables that go along with it, and those whose approval it ends."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from seshat_engine.bundle import SealedBundle
from seshat_engine.errors import InputError
from seshat_engine.exports import layout, pins
from seshat_engine.exports.artifacts import shared_dimensions
from seshat_engine.exports.export import ExportFiles
from seshat_engine.exports.git.content import reads_cleared
from seshat_engine.exports.git.migration_order import check_nothing_is_stranded, in_running_order
from seshat_engine.exports.git.plan import TablePlan
from seshat_engine.exports.git.tree import Tree
from seshat_engine.markup.yaml_text import read_yaml, to_yaml

# Given a table, the digest that the repository holds of it and a reason: that bundle's files with the gate OPEN.
# None, if this instance never approved it.
Reopen = Callable[[str, str, str], ExportFiles | None]

_MAP_PATH = re.compile(layout.path_of("([^/]+)", re.escape(layout.MAP)))


class CommitPlan:
    def __init__(
        self,
        export: ExportFiles,
        along: Sequence[ExportFiles],
        tree: Tree,
        last_written: Mapping[str, str],
        reopen: Reopen,
    ) -> None:
        """`along` is in dependency order, so that new migrations are numbered as they have to run."""
        self._export, self._before, self._after, self._last_written = export, tree, tree, last_written
        self.tables: dict[str, TablePlan] = {}
        for one in (*along, export):
            self._add(one)
        while reopened := next(self._to_reopen(reopen), None):  # others may in turn rely on the one that was reopened
            self._add(reopened)

    @property
    def would_undo_an_approval(self) -> bool:
        return self.tables[self._export.table_id].would_undo_an_approval

    @property
    def others(self) -> list[TablePlan]:
        return [plan for table_id, plan in self.tables.items() if table_id != self._export.table_id]

    @property
    def message(self) -> str:
        others = [plan.export for plan in self.others if plan.changes]
        trailers = [f"Bundle-Digest: {self._export.digest}"]
        trailers += [f"With-Table: {one.table_id} r{one.revision} {one.state} {one.digest}" for one in others]
        return "\n".join([self._export.subject, "", *trailers, ""])

    def conflicts(self) -> list[str]:
        return [path for plan in self.tables.values() for path in plan.conflicts()]

    @cached_property
    def changes(self) -> dict[str, str | None]:
        """The new text of each changed path. None removes a file."""
        self._check_own_pins()
        if self._export.state == "approved":
            check_nothing_is_stranded(self._before, self._after)
        changes = {path: text for plan in self.tables.values() for path, text in plan.changes.items()}
        if any(plan.export.has_migrations for plan in self.tables.values()):
            changes |= in_running_order(self._after)
        return changes | self._shared_dimensions()

    def _add(self, export: ExportFiles) -> None:
        plan = self.tables[export.table_id] = TablePlan(export, self._after, self._last_written)
        self._after = self._after.after(plan.changes)

    def _to_reopen(self, reopen: Reopen) -> Iterator[ExportFiles]:
        """The other tables that would go on reading as approved, though this commit takes away what they rely on."""
        for table_id, document in self._maps.items():
            if table_id in self.tables or not document.get("lookups") or not (sealed := self._approved(table_id)):
                continue
            if (changed := next((one for one in self._broken_pins(sealed) if one in self.tables), None)) is None:
                continue
            reason = f"It looks up {changed}, whose approval here no longer has the rules that this map relies on."
            if files := reopen(table_id, sealed.digest, reason):
                yield files
            elif self._export.state != "revoked":  # nothing holds up a revocation; `verify` names that table
                raise InputError(
                    f"Nothing was written, because {table_id} in the repository relies on the rules that {changed} "
                    f"has there, and was not approved on this instance. Revoke {table_id} where it was approved."
                )

    def _check_own_pins(self) -> None:
        for table_id, plan in self.tables.items():
            sealed = pins.sealed_from(plan.export.file(layout.BUNDLE)) if plan.export.state == "approved" else None
            if sealed and (broken := self._broken_pins(sealed)):
                raise InputError(
                    f"Nothing was written, because {table_id} looks up {broken[0]}, which would not be approved in the "
                    f"repository with the rules relied on. See that both are approved, then export {table_id} again."
                )

    def _broken_pins(self, sealed: SealedBundle) -> list[str]:
        held = ((pin, self._approved(pin.table)) for pin in sealed.open().lookups)
        return [pin.table for pin, theirs in held if not (theirs and pins.holds(pin, theirs))]

    def _approved(self, table_id: str) -> SealedBundle | None:
        if reads_cleared(self._after, table_id):
            with suppress(ValueError):  # edited by hand, which `verify` reports
                sealed = pins.sealed_from(self._after.read(layout.path_of(table_id, layout.BUNDLE)) or "")
                sealed.open()
                return sealed
        return None

    @cached_property
    def _maps(self) -> dict[str, dict[str, Any]]:
        """Every table's map, once the exported ones are written. Reopening a table changes no rule of its map."""
        tables = {found[0]: found[1] for found in map(_MAP_PATH.fullmatch, self._after.paths) if found}
        return {tables[path]: read_yaml(text, path) or {} for path, text in self._after.read_all(tables).items()}

    def _shared_dimensions(self) -> dict[str, str]:
        path = layout.SHARED_DIMENSIONS
        current = self._before.read(path) or ""
        declared = read_yaml(current, path)
        if self._before.obstacle(path) or (declared is None and current.strip()):
            return {}  # unreadable: leave it for the kit to report
        updated = shared_dimensions.declare(declared or {}, self._maps, list(self.tables))
        return {} if updated == (declared or {}) else {path: to_yaml(updated)}
