"""Query review. The drafts are built in the sandbox so that it has statistics; pasted SQL is only ever planned."""

import re
import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from math import inf
from typing import Any

import psycopg

from seshat_engine.changes import sql_analysis
from seshat_engine.changes.findings import PacketFinding, gap, unfilled
from seshat_engine.changes.form_records import FormRecord, form_field, required_text
from seshat_engine.changes.labels import words
from seshat_engine.changes.sql_analysis import SqlAnalysis
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import sha256
from seshat_engine.progress import SILENT, Progress
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql import migrations, star
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.drafts import ApprovedRows, Drafts
from seshat_engine.sql.rehearsal.looked_up import build_looked_up
from seshat_engine.sql.rehearsal.sandbox import Sandbox, sandbox
from seshat_engine.sql.silver import silver_query

_PLANNING_SECONDS = 10
_Sensitive = Collection[tuple[str, str]]


class Ceiling(FormRecord):
    max_cost: int | None = form_field("Greatest cost of any step", "In the planner's units.", None, ge=1)
    max_rows: int | None = form_field("Most rows in any step", None, None, ge=1)
    owner: str = form_field("Owner of the ceiling")


class PastedQuery(FormRecord):
    name: str = required_text("Name", "What the query is for.")
    sql: str = required_text("SQL", "One PostgreSQL statement. It is never run, and the packet holds only its hash.")


class PlanNode(Record):
    """One step of a query plan. Its conditions are left out, since they quote the query's values."""

    depth: int
    kind: str
    relation: str = ""
    cost: float
    rows: int
    width: int

    def exceeds(self, ceiling: Ceiling) -> bool:
        return self.cost > (ceiling.max_cost or inf) or self.rows > (ceiling.max_rows or inf)


class QueryReview(Record):
    name: str
    is_draft: bool = False
    sql_hash: str
    drafts_hash: str  # of the SQL that built the tables
    snapshot_fingerprint: str
    reading: SqlAnalysis
    plan: list[PlanNode] = []  # the top first
    problem: str = ""  # why there is no plan

    @property
    def scanned_bytes(self) -> int:
        return sum(node.rows * node.width for node in self.plan if node.relation)


def review_queries(
    sandbox_url: str,
    drafts: Drafts,
    snapshot: SnapshotFile,
    pasted: Sequence[PastedQuery],
    sensitive: _Sensitive,
    progress: Progress = SILENT,
    *,
    looked_up: Sequence[ApprovedRows] = (),
) -> list[QueryReview]:
    """`looked_up` are the tables that the map reaches, which are built first."""
    stamp: dict[str, Any] = {"drafts_hash": drafts.sql_hash, "snapshot_fingerprint": snapshot.fingerprint}
    dialect = SqlDialect()
    queries = [(name, sql, True) for name, sql in _draft_queries(drafts.blueprint, dialect)]
    queries += [(one.name, one.sql, False) for one in pasted]
    reviews: list[QueryReview] = []
    with sandbox(sandbox_url, progress) as box:
        refusal = _build(box, drafts, snapshot, looked_up, dialect, progress)
        for name, sql, is_draft in queries:
            progress.report("Planning the queries", len(reviews), len(queries))
            analysis, safe, problem = _draft(sql, sensitive) if is_draft else _pasted(sql, sensitive)
            plan, problem = ([], problem or refusal) if problem or refusal else _explain(box, safe)
            found = {"reading": analysis, "plan": plan, "problem": problem}
            reviews.append(QueryReview(name=name, is_draft=is_draft, sql_hash=sha256(sql), **stamp | found))
    return reviews


def objections(review: QueryReview, ceiling: Ceiling) -> list[str]:
    """Why a query is blocked. Every node is checked, because a LIMIT makes the top of any plan look cheap."""
    if not review.plan:
        return [review.problem or "It has no plan."]
    found = []
    costliest, longest = max(review.plan, key=lambda n: n.cost), max(review.plan, key=lambda n: n.rows)
    if ceiling.max_cost and costliest.cost > ceiling.max_cost:
        found.append(f"Its {costliest.kind} costs {costliest.cost:,.0f}, over the ceiling of {ceiling.max_cost:,}.")
    if ceiling.max_rows and longest.rows > ceiling.max_rows:
        found.append(f"Its {longest.kind} makes about {longest.rows:,} rows, over the ceiling of {ceiling.max_rows:,}.")
    return found


def cost_gaps(
    reviews: Sequence[QueryReview], ceiling: Ceiling, drafts: Drafts, snapshot: str
) -> Iterator[PacketFinding]:
    yield from unfilled(ceiling, "The cost ceiling", "cost_owner")
    if not any(review.is_draft for review in reviews):
        yield gap("evidence_missing", "transformation_owner", "The drafts' queries have not been reviewed.")
    if any((one.drafts_hash, one.snapshot_fingerprint) != (drafts.sql_hash, snapshot) for one in reviews):
        yield gap("evidence_stale", "transformation_owner", "The plans are of other SQL or data. Review them again.")
    for review in reviews:
        if found := objections(review, ceiling):
            yield gap("query_blocked", "cost_owner", " ".join([f"“{review.name}” is blocked.", *found]), review.name)
        if review.reading.sensitive and not review.is_draft:
            message = f"“{review.name}” reads {', '.join(review.reading.sensitive)}."
            yield PacketFinding(kind="query_reads_sensitive", role="privacy_reviewer", message=message, effect="note")


def _draft_queries(blueprint: Blueprint, dialect: SqlDialect) -> Iterator[tuple[str, str]]:
    yield blueprint.silver.label, silver_query(blueprint, dialect)
    makers: dict[str, Callable[[Blueprint, WarehouseTable, SqlDialect], str]] = {
        "dimension": star.members_query,
        "calendar": star.calendar_query,
        "fact": star.fact_query,
    }
    for table in blueprint.gold:
        if not table.is_shared:
            yield table.label, makers[table.role](blueprint, table, dialect)


def _not_analyzed(sql_class: sql_analysis.SqlClass) -> SqlAnalysis:
    return SqlAnalysis(sql_class=sql_class, statements=0, objects=[], sensitive=[], unknown_functions=[])


def _draft(sql: str, sensitive: _Sensitive) -> tuple[SqlAnalysis, str, str]:
    """Analyzes a draft's query. It counts as DDL, since it fills a table, and calls only its own functions."""
    try:
        analysis = sql_analysis.analyze(sql_analysis.parse(sql, limit=len(sql)), sensitive)
    except InputError:
        return _not_analyzed("ddl"), sql, ""
    return analysis.model_copy(update={"sql_class": "ddl", "unknown_functions": []}), sql, ""


def _pasted(sql: str, sensitive: _Sensitive) -> tuple[SqlAnalysis, str, str]:
    """Analyzes pasted SQL. Returns the analysis, the text to plan, and any reason not to plan it."""
    try:
        trees = sql_analysis.parse(sql)
    except InputError as error:
        return _not_analyzed("unknown"), "", str(error)
    analysis = sql_analysis.analyze(trees, sensitive)
    if analysis.sql_class != "read":
        return analysis, "", f"Its class is {words(analysis.sql_class)}, and only a read is planned."
    if analysis.statements > 1:
        return analysis, "", "It holds several statements. Review one at a time."
    if analysis.unknown_functions:
        return analysis, "", f"It calls {', '.join(analysis.unknown_functions)}, whose effects are not known."
    # Generated from the tree, so that what is planned is exactly what was analyzed.
    return analysis, trees[0].sql("postgres", comments=False), ""


def _build(
    box: Sandbox,
    drafts: Drafts,
    snapshot: SnapshotFile,
    looked_up: Sequence[ApprovedRows],
    dialect: SqlDialect,
    progress: Progress,
) -> str:
    blueprint = drafts.blueprint
    box.set_hash_key(secrets.token_hex(32))
    build_looked_up(box, looked_up, blueprint, progress)
    box.load_bronze(blueprint, snapshot, progress)
    statistics = [f"ANALYZE {dialect.table(table)}" for table in (blueprint.bronze, blueprint.silver, *blueprint.gold)]
    scripts = [drafts.silver_sql, *dialect.definitions, *migrations.stand_ins_for_shared(blueprint), drafts.gold_sql]
    refusal = box.run([*scripts, *statistics])
    return f"The drafts do not build. {refusal.message}" if refusal else ""


def _explain(box: Sandbox, sql: str) -> tuple[list[PlanNode], str]:
    try:
        with box.session.transaction(force_rollback=True):
            box.session.execute(f"SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '{_PLANNING_SECONDS}s'")
            # A binary result needs the protocol that takes a single statement.
            [(plans,)] = box.session.execute(f"EXPLAIN (FORMAT JSON) {sql}", binary=True).fetchall()
    except psycopg.Error as error:
        if box.session.broken:
            raise
        # PostgreSQL's own message may quote a value, so only the name of its condition is given, in words.
        condition = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
        return [], f"The sandbox cannot plan it ({condition}). It holds only the tables that this map uses."
    return list(_nodes(plans[0]["Plan"], 0)), ""


def _nodes(plan: dict[str, Any], depth: int) -> Iterator[PlanNode]:
    yield PlanNode(
        depth=depth,
        kind=plan["Node Type"],
        relation=plan.get("Relation Name", ""),
        cost=plan["Total Cost"],
        rows=plan["Plan Rows"],
        width=plan["Plan Width"],
    )
    for inner in plan.get("Plans", []):
        yield from _nodes(inner, depth + 1)
