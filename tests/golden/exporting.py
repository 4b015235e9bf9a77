"""Takes each map in `maps/` to every file that can be exported for it. Run it to write `expected/` again:

.venv/bin/python -m tests.golden.exporting
"""

import csv
import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from seshat_engine.bundle import DecisionRecord, Pin, Provenance, QuestionRecord, SealedBundle
from seshat_engine.changes.related import RelatedTable
from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.unpivoted_profile import profile_unpivoted
from seshat_engine.exports.export import export_files
from seshat_engine.exports.metabase import metabase_files
from seshat_engine.exports.metabase.dashboards import DashboardCard, MetabaseDashboard
from seshat_engine.exports.metabase.definitions import MetabaseDefinition
from seshat_engine.exports.sealing import seal
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.maps.chain import subjects
from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.loading import load_map
from seshat_engine.maps.questions import raise_questions
from seshat_engine.maps.reliance import reliances
from seshat_engine.metrics.definitions import Clause, Measure, Metric, Segment
from seshat_engine.metrics.fields import LookedUpMap
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import BuildOptions, OtherBuild
from seshat_engine.sql.drafts import make_drafts
from seshat_engine.sql.rehearsal.proposals import propose_tests
from tests.seshat_engine.exports.parts import ANA, CLEARANCE, DAY, GIL, KEY, write
from tests.seshat_engine.sources import snapshot_of

MAPS, EXPECTED = Path(__file__).with_name("maps"), Path(__file__).with_name("expected")
TABLES = ("sales", "orders", "feed", "budget")
SET = ("products", "rates", "purchases", "lines")  # each after those that it looks up

# What decisions and answers are stored under. If one moves, people must decide or answer again after an upgrade.
FINGERPRINTS = "fingerprints.json"
LINEAGE = "lineage-checksums.json"  # issued packets cite these

_IN_A_WAREHOUSE = {"orders": {"table": "bronze.orders", "kind": "db-table"}}
_SEGMENTS = {
    "budget": [("store", "known", [])],
    "sales": [
        ("is_return", "is_not", ["true"]),
        ("item", "known", []),
        ("qty", "above", ["0"]),
        ("qty", "at_most", ["8"]),
    ],
    "lines": [("category", "is", ["Drinks"])],
    "feed": [("size", "is", ["Large"])],
    "orders": [
        ("channel", "is", ["web", "phone"]),
        ("shipped_at", "unknown", []),
        ("amount", "at_least", ["10"]),
        ("placed_at", "below", ["2024-04-01"]),
    ],
}
_REPORTED = {"sales": ("total", "sold_on", "department"), "orders": ("amount", "placed_at", "country")}
_REPORTED["feed"] = ("freight_share", "sold_at", "colour")
_REPORTED["budget"] = ("budget", "month", "store")
_REPORTED["lines"] = ("dollars", "ordered_on", "category")


def map_of(table):
    return load_map((MAPS / f"{table}.yaml").read_text(encoding="utf-8"))


def rows_of(table):
    with (MAPS / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return header, rows


@dataclass(frozen=True)
class Signed:
    sealed: SealedBundle
    snapshot: SnapshotFile  # with the tables that it reaches
    source_map: SourceMap
    pinned: dict  # those tables, as they were signed
    fingerprints: dict

    def drafts(self, tests=(), **options):
        table = self.source_map.meta.table_id
        others = {name: OtherBuild(digest=one.sealed.digest) for name, one in self.pinned.items()}
        options = {"looked_up": others, "is_looked_up": table in SET[:-1]} | options
        return make_drafts(self.sealed, CLEARANCE, BuildOptions(**options), tests)

    def related(self, **details):
        looked_up = {name: self.pinned[name].related() for name in self.source_map.looks_up}
        return RelatedTable(self.drafts().blueprint, **{"looked_up": looked_up} | details)


def signed_set(folder):
    tables = {}
    for table in SET:
        tables[table] = signed(table, folder, tables)
    return tables


def signed(table, folder, others=(), *, change=lambda source_map: None, revision=3):
    """`others` are the tables that it may look up. `change` alters the map first."""
    header, rows = rows_of(table)
    source_map, others = map_of(table), dict(others)
    change(source_map)
    needs = reliances(source_map, {name: one.source_map for name, one in others.items()})
    pinned = {name: others[name] for name in needs}
    tables = {name: OtherTable(one.snapshot, one.source_map) for name, one in pinned.items()}
    snapshot = JoinedRows(snapshot_of(folder, header, rows), tables)
    landed = profile_snapshot(snapshot).model_copy(update=_IN_A_WAREHOUSE.get(table, {}))
    profile = profile_unpivoted(snapshot, landed, source_map.unpivot) if source_map.unpivot else landed
    record_deviations(profile, None, source_map)
    outcome = dry_run(snapshot, source_map)
    assert not outcome.blockers, outcome.blockers

    to_decide = subjects(profile, source_map)
    # As if every column had once been marked as personal, so that each kind of rule is put to governance.
    rulings = [one for one in raise_questions(profile, source_map, sensitive=header) if one.is_ruling]
    questions = raise_questions(profile, source_map, sensitive=())
    sealed = seal(
        provenance=Provenance(
            table_id=source_map.meta.table_id,
            revision=revision,
            source_system="warehouse" if table in _IN_A_WAREHOUSE else "upload",
            snapshot_fingerprint=snapshot.fingerprint,
            profiled_on=DAY,
            profiled_by=ANA.name,
        ),
        source_map=source_map,
        profile=landed,
        unpivoted=profile if source_map.unpivot else None,
        outcome=outcome,
        questions=[_answered(number, one) for number, one in enumerate(questions, 1)],
        decisions=[DecisionRecord(step=one.step, subject=one.name, by=ANA.name, on=DAY) for one in to_decide],
        pins=[_pin(name, need, pinned[name]) for name, need in needs.items()],
    )
    fingerprints = {
        "decisions": {f"{one.step} {one.name}".strip(): one.fingerprint for one in to_decide},
        "questions": {one.key: one.fingerprint for one in questions},
        "rulings": {one.key: [one.fingerprint, one.current] for one in rulings},
    }
    return Signed(sealed, snapshot, source_map, pinned, fingerprints)


def _pin(table, need, theirs):
    return Pin(
        table=table,
        digest=theirs.sealed.digest,
        snapshot_fingerprint=theirs.snapshot.fingerprint,
        columns=need.columns,
        dimensions=need.dimensions,
        relied_on=need.fingerprint(theirs.source_map),
    )


def files_of(table, folder):
    case = signed_set(folder)[table] if table in SET else signed(table, folder)
    blueprint, reported = case.drafts().blueprint, table in _REPORTED
    built = sql_files(case.drafts(propose_tests(blueprint)))
    defined, dashboards = (_definitions(table), [_dashboard(table)]) if reported else ([], [])
    looked_up = {name: LookedUpMap(one.source_map) for name, one in case.pinned.items()}
    built |= metabase_files(blueprint, "Warehouse", defined, dashboards, looked_up=looked_up)
    export = export_files(case.sealed, clearance=CLEARANCE, blocking_reasons=[], signing_key=KEY, drafts=built)
    stored = {FINGERPRINTS: case.fingerprints, LINEAGE: {one.id: one.checksum for one in case.related().lineage.nodes}}
    return export.files | export.drafts | {path: json.dumps(one, indent=2) + "\n" for path, one in stored.items()}


def _answered(number, asked):
    words = {name: getattr(asked, name) for name in ("text", "why", "owner", "default")}
    answer = {"status": "answered", "resolution": asked.current, "answered_by": GIL.name, "answered_on": DAY}
    return QuestionRecord(id=f"Q{number}", **words, **answer)


def _definitions(table):
    amount, day, _ = _REPORTED[table]
    where = [Clause(column=column, test=test, values=values) for column, test, values in _SEGMENTS[table]]
    bodies = {
        "Usual": Segment(where=where),
        "Rows": Measure(aggregation="count"),
        "Days": Measure(aggregation="count_distinct", column=day),
        "Sum": Measure(aggregation="sum", column=amount, segment="Usual"),
        "Average": Measure(aggregation="average", column=amount),
        "Least": Measure(aggregation="min", column=amount, flip_sign=True),
        "Greatest": Measure(aggregation="max", column=amount),
        "Revenue": Metric(measure="Sum", time_column=day),
        "Revenue for each row": Metric(measure="Sum", per="Rows", segment="Usual", time_column=day, is_percent=True),
    }
    return [
        MetabaseDefinition(key=name, name=name, description=f"{name}, made up.", body=body)
        for name, body in bodies.items()
    ]


def _dashboard(table):
    kinds = {"figure": "", "trend": "", "breakdown": _REPORTED[table][2]}
    panels = [
        DashboardCard(key=kind, title=f"Revenue {kind}", kind=kind, metric="Revenue", by=by)
        for kind, by in kinds.items()
    ]
    return MetabaseDashboard(key="overview", name="Overview", description="Made up.", panels=panels)


if __name__ == "__main__":
    shutil.rmtree(EXPECTED, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in (*TABLES, *SET):
            write(EXPECTED / name, files_of(name, Path(scratch)))
