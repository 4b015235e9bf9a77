"""Builds the content of a packet's parts, from "Candidate" to "Unknowns"."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from seshat_engine.changes.authority import PROHIBITED
from seshat_engine.changes.blocks import Block, grid, pairs
from seshat_engine.changes.contracts import ConsumerContract, ContractField
from seshat_engine.changes.cost import objections
from seshat_engine.changes.facts import ChangeFacts
from seshat_engine.changes.form_records import hash_of
from seshat_engine.changes.handoff import latest_reviews
from seshat_engine.changes.labels import words
from seshat_engine.changes.lineage import LAYERS, Edge
from seshat_engine.changes.related import TableReached

_Blocks = Iterator[Block]
_SHORT = 12  # characters of a checksum, in a table that repeats them
_MOST_LISTED = 8
_NEVER_KNOWN = (
    "Consumers that nobody declared",
    "Rows that reached the source after the snapshot",
    "Plans and costs on the warehouse itself",
)
_NOT_TRIED = ("What a run of the incremental build costs", "How its dbt form behaves: the script is what is rehearsed")


def summary(facts: ChangeFacts) -> Block:
    """The approver's questions, each answered in a few lines."""
    reached = {name for change in facts.changes for name in change.reaches}
    figures = [node.id for node in facts.lineage.nodes if node.id in reached and node.layer in ("metric", "dashboard")]
    consumers = [_affected_consumer(facts, one) for one in facts.reached_consumers]
    others = [_in_a_line(table) for table in facts.tables_reached]
    tested = [
        f"Tests: {_counted(one.summary for one in facts.test_statuses)}.",
        f"Test areas: {_counted(one.state for one in facts.coverage)}.",
        f"Quality: {_counted(one.result for one in facts.quality) or 'not measured'}.",
        f"Reconciliation: {_reconciliation_state(facts)}.",
    ]
    if facts.evidence.overruled:
        tested.append("The last reconciliation with the warehouse does not stand.")
    return pairs(
        "",
        [
            ("Why", facts.all_answers.request.reason),
            ("What changes", _what_changes(facts)),
            ("Who is hit", consumers or "No declared consumer."),
            ("Metrics and dashboards reached", figures or "None."),
            *([("Other tables reached", others or "None.")] if facts.dependents else []),
            ("What was tested", tested),
            ("What is not known", _not_known(facts)),
        ],
    )


def _in_a_line(table: TableReached) -> str:
    return f"{table.title}, with {', '.join(table.readers)}." if table.readers else f"{table.title}."


def _tables_reached(caption: str, tables: Iterable[TableReached]) -> Block:
    return grid(caption, "Table, Fields, Its readers", ((one.title, one.fields, one.readers) for one in tables))


def _what_changes(facts: ChangeFacts) -> list[str]:
    changes = sorted(facts.changes, key=lambda change: not change.is_breaking)
    lines = [change.full_message for change in changes[:_MOST_LISTED]]
    if len(changes) > _MOST_LISTED:
        lines.append(f"And {len(changes) - _MOST_LISTED:,} more, in part 5.")
    if facts.earlier:
        classes = _counted(change.change_class for change in changes) or "nothing that the desk can see"
        lines.insert(0, f"Since revision {facts.earlier.revision}: {classes}.")
    return lines


def _affected_consumer(facts: ChangeFacts, consumer: ConsumerContract) -> str:
    if not facts.acknowledgment(consumer):
        return f"{consumer.name}, which has not acknowledged it."
    if any(change.found_in == "latest_snapshot" for change in facts.changes_for(consumer)):
        return f"{consumer.name}, which has acknowledged this revision, but not what the latest snapshot brings."
    return f"{consumer.name}, which has acknowledged it."


def _not_known(facts: ChangeFacts) -> str:
    return "\n".join(
        [*facts.all_answers.request.unknowns, *_NEVER_KNOWN, *(_NOT_TRIED if facts.is_incremental else ())]
    )


def _counted(codes: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {words(code)}" for code, count in Counter(codes).most_common())


def _run(edge: Edge) -> str:
    """Names an edge's run. A hash is shortened, but an id that a person typed is not."""
    shown = edge.run_id[:_SHORT] if re.fullmatch("[0-9a-f]{64}", edge.run_id) else edge.run_id
    return f"{edge.run_kind} {shown}" if shown else "No run on record"


def _candidate(facts: ChangeFacts) -> _Blocks:
    release, blueprint, scope = facts.release, facts.blueprint, facts.all_answers.scope
    derived = [
        ("Table", blueprint.table_id),
        ("Revision", blueprint.revision),
        ("Digest of the approved map", blueprint.digest),
        ("Map approved by", [f"{one.name} on {one.on}" for one in release.clearance.approvals]),
        ("Artifact (hash of the SQL)", release.drafts.sql_hash),
        ("Configuration", [f"{name}: {value}" for name, value in release.options.to_plain().items() if value]),
        ("Snapshot", release.snapshot_fingerprint),
    ]
    yield pairs("", [*facts.all_answers.candidate.titled(), *derived])
    pins = ((pin.table, pin.digest, pin.snapshot_fingerprint, pin.columns) for pin in blueprint.bundle.lookups)
    yield grid("Tables that it looks up", "Table, Digest, Snapshot, Columns relied on", pins)
    signed = facts.usage_signoff
    limits = [
        ("This engine and snapshot approved by", f"{signed.by} on {signed.on}" if signed else "Nobody"),
        ("Prohibited actions", [*PROHIBITED, *scope.prohibited]),
    ]
    yield pairs("Limits", [*scope.titled(without=["prohibited"]), *limits])


def _owners(facts: ChangeFacts) -> _Blocks:
    yield pairs("", facts.all_answers.people.titled())


def _contracts(facts: ChangeFacts) -> _Blocks:
    answers, signoff = facts.all_answers, facts.all_answers.contract_signoff
    if contract := answers.contract:
        approval = (
            f"{signoff.signer} on {signoff.on}" if signoff and signoff.holds_for(contract.hash, contract.owner) else ""
        )
        state = [("Status", contract.status), ("Hash", contract.hash), ("Approved by", approval)]
        yield pairs(
            "Source contract",
            [
                *contract.titled(without=[] if contract.deletion_field else ["deletion_field"]),
                *state,
                *contract.terms.titled(without=["freshness_hours"] if contract.terms.freshness_hours is None else []),
            ],
        )
        yield grid(
            "Its fields",
            "Field, Type, Always filled, Unit, Time zone, Least, Greatest, Allowed",
            map(_field_row, contract.fields),
        )
        yield grid("Fields in which no value repeats", "Field", ([f.name] for f in contract.fields if f.is_unique))
    yield grid(
        "Consumer contracts",
        "Consumer, Owner, Version, Hash, Reads, Compatibility policy",
        ((c.name, c.owner, c.version, c.hash, c.reads, words(c.compatibility)) for c in answers.consumers),
    )


def _field_row(field: ContractField) -> tuple[object, ...]:
    least = f"above {field.minimum}" if field.excludes_minimum else field.minimum
    greatest = f"below {field.maximum}" if field.excludes_maximum else field.maximum
    return field.name, field.type, field.required, field.unit, field.time_zone, least, greatest, field.allowed


def _differences(facts: ChangeFacts) -> _Blocks:
    earlier = facts.earlier
    since = f"Revision {earlier.revision}" if earlier else "Nothing: this is a first release"
    yield pairs("", [("Compared with", since), ("Changes", len(facts.changes))])
    changes = (
        (words(c.change_class), words(c.found_in), c.message, facts.in_brief(c.reaches) or "Nothing")
        for c in facts.changes
    )
    yield grid("", "Class, Found in, Change, Reaches", changes)
    rulings = ((one.old, one.new or "Simply gone", one.by, one.on) for one in facts.all_answers.rulings)
    yield grid("What people said of vanished columns", "Column, Now called, By, On", rulings)


def _classification(facts: ChangeFacts) -> _Blocks:
    yield grid(
        "",
        "Field, Class, Masking, Export, Purpose, Basis, Residency, Retention",
        (
            (f.field, f.data_class, f.masking, words(f.export), *(value for _, value in f.handling.titled()))
            for f in facts.classified
        ),
    )
    for data_class in ("restricted", "confidential"):
        if carriers := [name for name, found in facts.classes.items() if found == data_class]:
            yield pairs("", [(f"{data_class.capitalize()}, as carried", facts.in_brief(carriers))])
    roles = ((r.name, r.purpose, r.evidence, r.is_break_glass, r.expires_on) for r in facts.all_answers.roles)
    yield grid("Roles in use", "Role, Purpose, Evidence of access, Break-glass, Expires", roles)


def _lineage(facts: ChangeFacts) -> _Blocks:
    reached = {name for change in facts.changes for name in change.reaches}
    yield pairs("", [("The change reaches", facts.in_brief(reached) or "Nothing")])
    yield _tables_reached("In the tables that look this one up", facts.tables_reached)
    yield grid(
        "Edges",
        "From, To, Origin, Transform, Run, Checksum, Reader's version",
        (
            (e.upstream, e.downstream, e.origin, e.transform, _run(e), e.checksum[:_SHORT], e.version[:_SHORT])
            for e in facts.lineage.edges
        ),
    )


def _tests(facts: ChangeFacts) -> _Blocks:
    if tested := facts.conformance:
        details = [("Tested on", tested.tested_on), ("Rows", tested.rows), ("Breaches", len(tested.breaches))]
        yield pairs("Ingestion: the snapshot against its contract", [*details, ("Evidence hash", hash_of(tested))])
    test_statuses = ((v.name, v.summary, v.approved_by, v.evidence_hash) for v in facts.test_statuses)
    yield grid(
        "Transformation",
        "Test, State, Approved by, Evidence hash of its receipt",
        test_statuses,
        (one.state != "passed" for one in facts.test_statuses),
    )
    yield grid(
        "The incremental build against a full one",
        "After, State, What was changed and compared, Evidence hash of its receipt",
        ((one.title, words(one.state), one.summary, one.receipt.evidence_hash) for one in facts.scenarios),
        (one.state != "passed" for one in facts.scenarios),
    )
    if unmeasured := [name for one in facts.test_statuses for name in one.not_applicable]:
        yield pairs("", [("The rehearsal had nothing to measure for", unmeasured)])
    areas = ((a.area, words(a.state), a.note, a.by) for a in facts.coverage)
    yield grid("Areas", "Area, State, By what, Says who", areas, (one.state == "missing" for one in facts.coverage))


def _reconciliation_state(facts: ChangeFacts) -> str:
    if not (found := facts.evidence.reconciled):
        return "none"
    if found.digest != facts.blueprint.digest:
        return "of another revision"
    return words(found.state) + (f", with a tolerance of {found.tolerance.amount:,f}" if found.tolerance.amount else "")


def _reconciliation(facts: ChangeFacts) -> _Blocks:
    if not (found := facts.evidence.reconciled):
        return
    details: list[tuple[str, object]] = [
        ("Basis", found.basis),
        ("State", _reconciliation_state(facts)),
        ("Tolerance", f"{found.tolerance.amount:f} for each measure in each window"),
        ("Exclusions", found.exclusions),
        ("Mismatches", found.mismatches or "None"),
    ]
    details += [(f"Explained by {found.explanation.by}", found.explanation.text)] if found.explanation else []
    details += [("Accepted by", f"{found.acceptance.by} on {found.acceptance.on}")] if found.acceptance else []
    yield pairs("", details)
    controls = ((c.window, c.name, c.expected, c.actual, c.agrees) for c in found.controls)
    yield grid(
        "Controls", "Window, Control, Expected, Found, Agrees", controls, (not one.agrees for one in found.controls)
    )


def _quality(facts: ChangeFacts) -> _Blocks:
    yield grid(
        "",
        "Measure, Result, Passing, Denominator, Threshold, Its owner, Window",
        (
            (
                words(q.dimension),
                f"not applicable: {q.threshold.not_applicable}"
                if q.threshold and q.result == "not_applicable"
                else words(q.result),
                *(q.passing, q.denominator),
                *((f"{q.threshold.minimum.normalize():f}%", q.threshold.owner) if q.threshold else ("", "")),
                q.window,
            )
            for q in facts.quality
        ),
        (q.result not in ("passed", "not_applicable") for q in facts.quality),
    )
    counted = ((q.query_version, q.population, q.exclusions, q.blind_spots) for q in facts.quality)
    yield grid("What each counts", "Query version, Population, Exclusions, Blind spots", counted)
    metrics = (
        (m.name, str(m.formula), words(m.standing), m.formula.fingerprint[:_SHORT]) for m in facts.evidence.metrics
    )
    yield grid("Business metrics", "Metric, Definition, Standing, Version", metrics)


def _open_matters(facts: ChangeFacts) -> _Blocks:
    answers = facts.all_answers
    rows: list[tuple[object, ...]] = [
        (m.kind, m.summary, m.reference, m.disposer, m.expires_on) for m in answers.matters if not m.is_closed
    ]
    rows += [("incident", i.title, "", answers.people.incident_commander, None) for i in answers.incidents if i.is_open]
    yield pairs("", [("Open on record", len(rows))])
    yield grid("", "Kind, Summary, Reference, Who may dispose of it, Expires", rows)


def _cost(facts: ChangeFacts) -> _Blocks:
    ceiling, reviews = facts.all_answers.ceiling, facts.evidence.queries
    if not reviews:
        return
    planned = "The full build's queries. The incremental build runs them on the rows that changed, after reading all "
    planned += "of bronze to find those. That reading is not planned here."
    yield pairs("", [*ceiling.titled(), *([("What was planned", planned)] if facts.is_incremental else [])])
    yield grid(
        "Queries",
        "Query, Class, Objects, Sensitive fields, Objections, Hash",
        (
            (
                q.name,
                words(q.reading.sql_class),
                q.reading.objects,
                q.reading.sensitive,
                objections(q, ceiling),
                q.sql_hash[:_SHORT],
            )
            for q in reviews
        ),
        (bool(objections(q, ceiling)) for q in reviews),
    )
    yield grid(
        "Estimates",
        "Query, Bytes scanned, Cost at the top, Cost of the dearest step, Rows out, Plan",
        (
            (
                *(q.name, q.scanned_bytes, f"{q.plan[0].cost:,.2f}", f"{max(node.cost for node in q.plan):,.2f}"),
                *(q.plan[0].rows, [f"{node.kind} {node.relation}".strip() for node in q.plan]),
            )
            for q in reviews
            if q.plan
        ),
    )
    for query in (q for q in reviews if not q.is_draft or objections(q, ceiling)):
        steps = ((f"{'· ' * n.depth}{n.kind} {n.relation}".strip(), f"{n.cost:,.2f}", n.rows) for n in query.plan)
        yield grid(f"The plan of “{query.name}”", "Step, Cost, Rows", steps, (n.exceeds(ceiling) for n in query.plan))


def _consumers(facts: ChangeFacts) -> _Blocks:
    rows = []
    for one in facts.all_answers.consumers:
        given = facts.acknowledgment(one)
        rows.append(
            (one.name, one in facts.reached_consumers, given and f"{given.by} on {given.on}", one.owner, one.watches)
        )
    yield grid(
        "",
        "Consumer, Reached, Acknowledged by, Who watches, What they watch",
        rows,
        (is_reached and not given for _, is_reached, given, *_ in rows),
    )


def _migration(facts: ChangeFacts) -> _Blocks:
    rebuilt = [table.label for table in facts.blueprint.targets]
    rows = [*facts.all_answers.migration.titled(), ("Tables that it rebuilds", rebuilt)]
    if facts.is_incremental:
        refresh = (
            f"By the incremental build, which goes by {facts.release.options.incremental_by}. Deploy the "
            "migrations first, since it refuses tables that another revision built. Its first run builds in full."
        )
        rows.append(("Later refreshes", refresh))
    yield pairs("", rows)


def _rollback(facts: ChangeFacts) -> _Blocks:
    previous, answers = facts.known_good, facts.all_answers
    contract = facts.evidence.earlier_contract if previous == facts.previous else None
    nothing = "None: the earlier approval was revoked." if facts.previous else "Nothing built."
    good: list[tuple[str, object]] = [("State", f"{nothing} A rollback drops the new tables.")]
    if previous:
        good = [
            ("Revision", previous.blueprint.revision),
            ("Digest of the approved map", previous.sealed.digest),
            ("Artifact (hash of the SQL)", previous.drafts.sql_hash),
            ("Snapshot", previous.snapshot_fingerprint),
            ("Contract", contract and f"Version {contract.version}, hash {contract.hash}"),
        ]
    if facts.is_incremental:
        good.append(("The incremental build", _to_stop_refreshing(facts)))
    yield pairs("Last known good", good)
    affected = [table.label for table in facts.blueprint.targets]
    affected += [node.id for node in facts.lineage.nodes if LAYERS.index(node.layer) > LAYERS.index("gold")]
    affected += [one.title for one in facts.reached_from(facts.lineage.by_id)]
    yield pairs(
        "Handoff",
        [*answers.rollback.titled(), ("Decided by", answers.people.rollback_authority), ("Affects", affected)],
    )
    for incident in (one for one in answers.incidents if one.is_open):
        yield pairs(
            f"Incident: {incident.title}",
            [*incident.titled(without=["title"]), ("Could reach", facts.in_brief(facts.impact_of(incident)))],
        )
        yield _tables_reached("It could reach these tables too", facts.reached_by(incident))
        for kind, caption in (("fact", "Facts"), ("hypothesis", "Hypotheses")):
            entries = ((e.at.isoformat(), e.by, e.text, e.evidence) for e in incident.of_kind(kind))
            yield grid(caption, "When, By, Entry, Evidence", entries)


def _to_stop_refreshing(facts: ChangeFacts) -> str:
    if facts.known_good is None:
        return "Stop its schedule first, or it makes the tables again. Drop its own too, the _seshat_ tables in silver."
    return "Stop its schedule. It refuses tables that another revision built, and a full build needs nothing from it."


def _reviews(facts: ChangeFacts) -> _Blocks:
    digest, reviews = facts.blueprint.digest, latest_reviews(facts.all_answers.reviews)
    rows = ((words(r.subject), words(r.verdict), r.by, r.on, r.reference, r.digest == digest) for r in reviews)
    yield grid("", "Review, Verdict, By, On, Reference, Of this revision", rows, (r.verdict == "veto" for r in reviews))


def _unknowns(facts: ChangeFacts) -> _Blocks:
    stale = "Its expiry, or any change to the revision, the snapshot, a contract, a receipt, a review or an answer"
    yield pairs(
        "",
        [
            ("Not known", _not_known(facts)),
            ("What makes this packet stale", stale),
            ("What it does not prove", "Accuracy, compliance, security or recovery readiness"),
        ],
    )


BODY: dict[str, Callable[[ChangeFacts], _Blocks]] = {
    "Candidate": _candidate,
    "Owners": _owners,
    "Contracts": _contracts,
    "Differences": _differences,
    "Classification": _classification,
    "Lineage": _lineage,
    "Tests": _tests,
    "Reconciliation": _reconciliation,
    "Quality": _quality,
    "Open matters": _open_matters,
    "Cost": _cost,
    "Consumers": _consumers,
    "Migration": _migration,
    "Rollback": _rollback,
    "Reviews": _reviews,
    "Unknowns": _unknowns,
}
