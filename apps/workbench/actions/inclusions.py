"""What an export can carry beside the five artifacts. Each needs the approval in force."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from apps.builds import receipts
from apps.changes import contracts
from apps.core.errors import Invalid
from apps.engine.changes import odcs
from apps.jobs.runner import Attempt
from apps.workbench.actions import metabase
from apps.workbench.actions.build_jobs import get_ready
from apps.workbench.builds import build_of
from apps.workbench.changes import desk_of
from apps.workbench.state import TableState


@dataclass(frozen=True)
class Inclusion:
    title: str
    files: Callable[[TableState], dict[str, str]]  # by path in the repository; made under the table's lock
    note: Callable[[TableState], str]  # for the export page
    objection: Callable[[TableState], str] = lambda state: ""  # why it cannot be asked for now
    prepare: Callable[[Attempt], None] = lambda attempt: None  # slow work, which the job does first


def _sql_files(state: TableState) -> dict[str, str]:
    build = build_of(state)
    return build.drafts.files | {f"warehouse/receipts/{state.table.pk}.json": receipts.statement(build)}


def _sql_note(state: TableState) -> str:
    last = build_of(state).rehearsal
    notes = {"passed": "Their rehearsal passed.", "failed": "Their rehearsal failed, and the export will say so."}
    proof = notes.get(last.state if last else "", "They have not been rehearsed, and the export will say so.")
    return f"Migrations for silver and gold, and a dbt project. {proof}"


def _contract_files(state: TableState) -> dict[str, str]:
    return odcs.contract_files(contracts.exported(desk_of(state)))


INCLUSIONS = {
    "sql": Inclusion("SQL drafts", _sql_files, _sql_note, lambda state: build_of(state).objection, get_ready),
    "metabase": Inclusion(
        "Metabase", metabase.files, metabase.note, lambda state: build_of(state).objection, metabase.prepare
    ),
    "contract": Inclusion(
        "Source contract", _contract_files, lambda state: "As ODCS 3. A draft until it has an owner."
    ),
}


def inclusions(names: Collection[str]) -> list[Inclusion]:
    if unknown := sorted(set(names) - INCLUSIONS.keys()):
        raise Invalid(f"This version cannot export {', '.join(unknown)}. Leave it out of `include`.")
    return [inclusion for name, inclusion in INCLUSIONS.items() if name in names]
