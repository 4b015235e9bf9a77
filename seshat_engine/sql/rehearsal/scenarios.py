"""Proves that the incremental build ends where a full build ends, after each of four changes to bronze."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from seshat_engine.plurals import counted, join_names
from seshat_engine.progress import Progress
from seshat_engine.record import Record
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.drafts import Drafts
from seshat_engine.sql.incremental.state import last_run_query
from seshat_engine.sql.quoting import idents
from seshat_engine.sql.rehearsal import receipts
from seshat_engine.sql.rehearsal.bronze_changes import BronzeChanges
from seshat_engine.sql.rehearsal.sandbox import DraftFailure, Sandbox

ScenarioCode = Literal["late_rows", "replayed_batch", "update", "delete"]
ScenarioState = Literal["passed", "failed", "not_shown"]

SCENARIOS: dict[ScenarioCode, str] = {
    "late_rows": "Late rows",
    "replayed_batch": "A replayed batch",
    "update": "An update",
    "delete": "A delete",
}
_HASHES = "pg_temp.scenario_hashes"


class TableComparison(Record):
    """One table, compared by whole rows. A row that differs in any column is one missing and one surplus."""

    table: str
    rows: int  # after the full build
    came: int  # by the full build, since before the change
    went: int
    missing: int  # after the incremental build
    surplus: int


class Scenario(Record):
    code: ScenarioCode
    state: ScenarioState
    note: str = ""
    changed: dict[str, int] = {}  # rows of bronze, by what was done to them
    tables: list[TableComparison] = []
    receipt: receipts.RunReceipt

    @property
    def title(self) -> str:
        return SCENARIOS[self.code]

    @property
    def counts_a_replay_twice(self) -> bool:
        """Both builds may agree on that, if the map numbers repeated rows."""
        return self.code == "replayed_batch" and any(one.came > one.went for one in self.tables[:1])

    @property
    def summary(self) -> str:
        changed = [f"{what}: {rows:,}." for what, rows in self.changed.items()]
        compared = f"{counted(sum(one.rows for one in self.tables))} of {counted(len(self.tables), 'table')} compared."
        return " ".join(filter(None, [*changed, compared if self.tables else "", self.note]))


@dataclass(frozen=True)
class _Attempt:
    state: ScenarioState
    note: str = ""
    changed: dict[str, int] = field(default_factory=dict)
    tables: list[TableComparison] = field(default_factory=list)
    refusal: DraftFailure | None = None  # the full build's
    fell_back: bool = False

    @property
    def is_final(self) -> bool:
        """Whether another change would show no more."""
        return self.state != "not_shown" or self.fell_back


def run_scenarios(db: Sandbox, drafts: Drafts, fingerprint: str, progress: Progress) -> list[Scenario]:
    """Needs the tables as the full build leaves them. Each scenario starts from what the last one made of bronze."""
    progress.report("Choosing rows for the scenarios")
    trials = _Trials(db, drafts)
    steps: list[Callable[[], _Attempt]] = [trials.late_rows, trials.replayed_batch, trials.update, trials.delete]
    found: list[Scenario] = []
    for code, step in zip(SCENARIOS, steps, strict=True):
        progress.report(f"Trying the incremental build: {SCENARIOS[code].lower()}", len(found), len(steps))
        found.append(_scenario(code, step(), db, drafts, fingerprint))
    return found


def skipped_scenarios(why: str, db: Sandbox, drafts: Drafts, fingerprint: str) -> list[Scenario]:
    return [_scenario(code, _Attempt("not_shown", why), db, drafts, fingerprint) for code in SCENARIOS]


def _scenario(code: ScenarioCode, found: _Attempt, db: Sandbox, drafts: Drafts, fingerprint: str) -> Scenario:
    tables = [one.to_plain() for one in found.tables]
    facts = {"scenario": code, "note": found.note, "changed": found.changed}
    expected = facts | {"state": "passed", "tables": [one | {"missing": 0, "surplus": 0} for one in tables]}
    actual = facts | {"state": found.state, "tables": tables}
    receipt = receipts.issue("scenario", drafts, fingerprint, db.version, expected, actual)
    return Scenario(
        code=code, state=found.state, note=found.note, changed=found.changed, tables=found.tables, receipt=receipt
    )


class _Trials:
    """A change may give rows that the map refuses, or leave silver as it was. Then another is tried."""

    def __init__(self, db: Sandbox, drafts: Drafts) -> None:
        self._db, self._drafts, blueprint = db, drafts, drafts.blueprint
        self._bronze = BronzeChanges(db, blueprint)
        self._tables = [blueprint.silver, *(one for one in blueprint.gold if not one.owner)]
        self._is_settled = False  # the tables are right, and the incremental build has run on them
        db.session.execute(f"CREATE TABLE {_HASHES} (moment text, built text, hash uuid)")

    def late_rows(self) -> _Attempt:
        found = _Attempt("not_shown", "No row that reaches silver is older than another, so none can come late.")
        for rows in self._bronze.late_rows():
            held_back = self._bronze.remove(rows)
            self._is_settled = False
            stopped = self._settle()
            self._bronze.undo()
            found = stopped or self._compare({"Rows held back, then landed": held_back})
            if found.is_final:
                break
        return found

    def replayed_batch(self) -> _Attempt:
        if stopped := self._settle():
            return stopped
        changed = {"Rows landed a second time": self._bronze.land_again(self._bronze.last_batch())}
        found = self._compare(changed, must_move=False)
        if found.state == "not_shown" and found.refusal:
            note = f"Both builds stopped and changed nothing, until the copies were removed. {found.refusal.message}"
            found = self._compare(changed, must_move=False)
        elif found.tables and (gained := found.tables[0].came - found.tables[0].went):
            note = f"The map keeps repeated rows, so silver gained {counted(gained)} in both builds."
        else:
            note = "The map drops the copies, so silver gained no row."
        return replace(found, note=note) if found.state == "passed" else found

    def update(self) -> _Attempt:
        found = _Attempt("not_shown", "The map reads no column that could be changed.")
        for rows, columns in self._bronze.updates():
            if stopped := self._settle():
                return stopped
            if updated := self._bronze.overwrite(rows, columns):
                found = self._compare({f"Rows given another's values in {counted(len(columns), 'column')}": updated})
            elif not found.changed:
                found = _Attempt("not_shown", "No row that reaches silver has other values to give another.")
            if found.is_final:
                break
        return found

    def delete(self) -> _Attempt:
        found = _Attempt("not_shown", "No row that reaches silver is left to delete.")
        for rows, marked in self._bronze.deletes():
            if stopped := self._settle():
                return stopped
            changed = {"Rows deleted": self._bronze.remove(rows)}
            if tombstones := self._bronze.mark_as_dropped(marked):
                changed["Rows given a dropped row's values where a filter looks"] = tombstones
            found = self._compare(changed)
            if found.is_final:
                break
        return found

    def _settle(self) -> _Attempt | None:
        """Starts afresh where needed, so that no scenario fails for another's fault. Says why it could not."""
        if self._is_settled:
            return None
        if refusal := self._db.run([self._drafts.silver_sql, self._drafts.gold_sql]):
            return _Attempt("not_shown", f"The full build refuses the rows to start from. {refusal.message}")
        if refusal := self._db.run([self._drafts.incremental_sql]):
            return _Attempt("failed", f"The incremental build stopped on its first run. {refusal.message}")
        self._is_settled = True
        return None

    def _compare(self, changed: dict[str, int], *, must_move: bool = True) -> _Attempt:
        """Runs both builds on bronze as it is now. The full one is rolled back, and so is a change that it refuses."""
        db, drafts = self._db, self._drafts
        db.session.execute(f"TRUNCATE {_HASHES}")
        self._note_rows("before")
        stopped = db.run([drafts.incremental_sql])
        runs = [] if stopped else db.session.execute(last_run_query(drafts.blueprint)).fetchall()
        in_full = {target: why for target, why, _ in runs if why}
        self._note_rows("incremental")
        refusal = db.run("".join(sql.rpartition("\nCOMMIT;")[::2]) for sql in (drafts.silver_sql, drafts.gold_sql))
        self._note_rows("full")
        tables = self._comparisons()
        if refusal:
            self._bronze.undo()
            state, note = _when_refused(refusal, stopped, tables)
        else:
            db.session.execute("ROLLBACK")
            self._bronze.keep()
            state, note = _when_built(stopped, tables, in_full, must_move)
        self._is_settled = state != "failed"
        return _Attempt(state, note, changed, [] if refusal else tables, refusal, bool(in_full))

    def _note_rows(self, moment: str) -> None:
        for table in self._tables:
            row = f"md5(ROW({idents(table.columns)})::text)::uuid"
            query = f"INSERT INTO {_HASHES} SELECT %s, %s, {row} FROM {SqlDialect().table(table)}"
            self._db.session.execute(query, [moment, table.label])

    def _comparisons(self) -> list[TableComparison]:
        sums = {
            "rows": "due",
            "came": "due - was",
            "went": "was - due",
            "missing": "due - got",
            "surplus": "got - due",
        }
        query = f"""
            SELECT {", ".join(f"coalesce(sum(greatest({rows}, 0)), 0)::bigint" for rows in sums.values())} FROM (
                SELECT count(*) FILTER (WHERE moment = 'before') AS was, count(*) FILTER (WHERE moment = 'full') AS due,
                    count(*) FILTER (WHERE moment = 'incremental') AS got
                FROM {_HASHES} WHERE built = %s GROUP BY hash
            ) AS copies"""
        found = {one.label: self._db.session.execute(query, [one.label]).fetchall()[0] for one in self._tables}
        return [TableComparison(table=label, **dict(zip(sums, row, strict=True))) for label, row in found.items()]


def _when_refused(
    refusal: DraftFailure, stopped: DraftFailure | None, tables: list[TableComparison]
) -> tuple[ScenarioState, str]:
    if stopped is None:
        return "failed", f"The incremental build went on where the full build stops. {refusal.message}"
    if moved := [one.table for one in tables if one.came or one.went]:
        return "failed", f"Both builds stopped, but the incremental one had changed {join_names(moved)}."
    return "not_shown", f"Both builds refuse the changed rows. {refusal.message}"


def _when_built(
    stopped: DraftFailure | None, tables: list[TableComparison], in_full: dict[str, str], must_move: bool
) -> tuple[ScenarioState, str]:
    if stopped:
        return "failed", f"The incremental build stopped, and the full build did not. {stopped.message}"
    if wrong := [one.table for one in tables if one.missing or one.surplus]:
        return "failed", f"The two builds differ in {join_names(wrong)}."
    if must_move and not (tables[0].came or tables[0].went):
        return "not_shown", "The change left silver as it was, so there was nothing to get right."
    if in_full:
        reasons = "; ".join(dict.fromkeys(in_full.values()))
        return "not_shown", f"The incremental build made {join_names(in_full)} in full ({reasons})."
    return "passed", ""
