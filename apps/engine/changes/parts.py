"""What the parts of a packet hold, from the candidate to the unknowns."""

from collections.abc import Callable, Iterator

from apps.engine.changes.authority import PROHIBITED
from apps.engine.changes.blocks import Block, grid, pairs, words
from apps.engine.changes.cost import objections
from apps.engine.changes.dossier import Dossier
from apps.engine.changes.entries import hash_of
from apps.engine.changes.handoff import standing

_Blocks = Iterator[Block]
_SHORT = 12  # characters of a checksum, in a table that repeats them


def _candidate(dossier: Dossier) -> _Blocks:
    release, blueprint, scope = dossier.release, dossier.blueprint, dossier.said.scope
    derived = [
        ("Table", blueprint.table_id),
        ("Revision", blueprint.revision),
        ("Digest of the approved map", blueprint.digest),
        ("Map approved by", [f"{one.name} on {one.on}" for one in release.clearance.approvals]),
        ("Artifact (hash of the SQL)", release.drafts.sql_hash),
        ("Configuration", [f"{name}: {value}" for name, value in release.options.to_plain().items() if value]),
        ("Snapshot", release.snapshot_fingerprint),
    ]
    yield pairs("", [*dossier.said.candidate.titled(), *derived])
    yield pairs("Limits", [*scope.titled()[:2], ("Prohibited actions", [*PROHIBITED, *scope.prohibited])])


def _owners(dossier: Dossier) -> _Blocks:
    yield pairs("", dossier.said.people.titled())


def _contracts(dossier: Dossier) -> _Blocks:
    said, signoff = dossier.said, dossier.said.contract_signoff
    if contract := said.contract:
        approval = f"{signoff.by} on {signoff.on}" if signoff and signoff.hash == contract.hash else ""
        state = [("Status", contract.status), ("Hash", contract.hash), ("Approved by", approval)]
        yield pairs("Source contract", [*contract.titled()[:4], *state, *contract.terms.titled()])
        yield grid(
            "Its fields",
            "Field, Type, Always filled, Unit, Time zone, Least, Greatest, Allowed",
            (
                (f.name, f.type, f.required, f.unit, f.time_zone, f.minimum, f.maximum, f.allowed)
                for f in contract.fields
            ),
        )
    yield grid(
        "Consumer contracts",
        "Consumer, Owner, Version, Hash, Reads, Compatibility policy",
        ((c.name, c.owner, c.version, c.hash, c.reads, words(c.compatibility)) for c in said.consumers),
    )


def _differences(dossier: Dossier) -> _Blocks:
    earlier = dossier.earlier
    since = f"Revision {earlier.revision}" if earlier else "Nothing: this is a first release"
    yield pairs("", [("Compared with", since), ("Changes", len(dossier.changes))])
    yield grid("", "Class, Change, Reaches", ((words(c.change_class), c.message, c.reaches) for c in dossier.changes))
    rulings = ((one.old, one.new or "Simply gone", one.by, one.on) for one in dossier.said.rulings)
    yield grid("What people said of vanished columns", "Column, Now called, By, On", rulings)


def _classification(dossier: Dossier) -> _Blocks:
    yield grid(
        "",
        "Field, Class, Masking, Export, Purpose, Basis, Residency, Retention",
        (
            (f.field, f.data_class, f.masking, words(f.export), *(value for _, value in f.handling.titled()))
            for f in dossier.classified
        ),
    )
    carried = ((name, found) for name, found in dossier.classes.items() if found in ("confidential", "restricted"))
    yield grid("Sensitive, wherever it is carried", "Field, Class", carried)
    roles = ((r.name, r.purpose, r.evidence, r.is_break_glass, r.expires_on) for r in dossier.said.roles)
    yield grid("Roles in use", "Role, Purpose, Evidence of access, Break-glass, Expires", roles)


def _lineage(dossier: Dossier) -> _Blocks:
    reached = {name for change in dossier.changes for name in change.reaches}
    yield pairs("", [("The change reaches", [n.id for n in dossier.lineage.nodes if n.id in reached] or "Nothing")])
    yield grid(
        "Edges",
        "From, To, Origin, Transform, Run, Checksum",
        (
            (e.upstream, e.downstream, e.origin, e.transform, e.run_id, e.checksum[:_SHORT])
            for e in dossier.lineage.edges
        ),
    )


def _tests(dossier: Dossier) -> _Blocks:
    if tested := dossier.conformance:
        facts = [("Tested on", tested.tested_on), ("Rows", tested.rows), ("Breaches", len(tested.breaches))]
        yield pairs("Ingestion: the snapshot against its contract", [*facts, ("Evidence hash", hash_of(tested))])
    verdicts = ((v.name, words(v.state), v.approved_by, v.evidence_hash) for v in dossier.verdicts)
    yield grid("Transformation", "Test, State, Approved by, Evidence hash of its receipt", verdicts)
    yield grid("Areas", "Area, State, By what", ((a.area, words(a.state), a.note) for a in dossier.coverage))


def _reconciliation(dossier: Dossier) -> _Blocks:
    if not (found := dossier.evidence.reconciled):
        return
    facts: list[tuple[str, object]] = [
        ("Basis", found.basis),
        ("State", words(found.state) if found.digest == dossier.blueprint.digest else "of another revision"),
        ("Tolerance", f"{found.tolerance.amount:f} for each measure in each window"),
        ("Exclusions", found.exclusions),
        ("Mismatches", found.mismatches or "None"),
    ]
    facts += [(f"Explained by {found.explanation.by}", found.explanation.text)] if found.explanation else []
    facts += [("Accepted by", f"{found.acceptance.by} on {found.acceptance.on}")] if found.acceptance else []
    yield pairs("", facts)
    controls = ((c.window, c.name, c.expected, c.actual, c.agrees) for c in found.controls)
    yield grid("Controls", "Window, Control, Expected, Found, Agrees", controls)


def _quality(dossier: Dossier) -> _Blocks:
    yield grid(
        "",
        "Query version, Result, Passing, Denominator, Threshold, Owner, Population, Exclusions, Window, Blind spots",
        (
            (
                *(q.query_version, words(q.result), q.passing, q.denominator),
                *((f"{q.threshold.minimum:f}%", q.threshold.owner) if q.threshold else ("", "")),
                *(q.population, q.exclusions, q.window, q.blind_spots),
            )
            for q in dossier.quality
        ),
    )
    metrics = (
        (m.name, str(m.formula), words(m.label), m.formula.fingerprint[:_SHORT]) for m in dossier.evidence.metrics
    )
    yield grid("Business metrics", "Metric, Definition, Label, Version", metrics)


def _open_matters(dossier: Dossier) -> _Blocks:
    said = dossier.said
    rows: list[tuple[object, ...]] = [
        (m.kind, m.summary, m.reference, m.disposer, m.expires_on) for m in said.matters if not m.is_closed
    ]
    rows += [("incident", i.title, "", said.people.incident_commander, None) for i in said.incidents if i.is_open]
    yield pairs("", [("Open on record", len(rows))])
    yield grid("", "Kind, Summary, Reference, Who may dispose of it, Expires", rows)


def _cost(dossier: Dossier) -> _Blocks:
    ceiling, reviews = dossier.said.ceiling, dossier.evidence.queries
    if not reviews:
        return
    yield pairs("", ceiling.titled())
    yield grid(
        "Queries",
        "Query, Class, Objects, Sensitive fields, Objections, Hash",
        (
            (
                q.name,
                q.reading.sql_class,
                q.reading.objects,
                q.reading.sensitive,
                objections(q, ceiling),
                q.sql_hash[:_SHORT],
            )
            for q in reviews
        ),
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


def _consumers(dossier: Dossier) -> _Blocks:
    rows = []
    for one in dossier.said.consumers:
        given = dossier.acknowledgment(one)
        rows.append(
            (one.name, one in dossier.reached_consumers, given and f"{given.by} on {given.on}", one.owner, one.watches)
        )
    yield grid("", "Consumer, Reached, Acknowledged by, Who watches, What they watch", rows)


def _migration(dossier: Dossier) -> _Blocks:
    rebuilt = [table.label for table in dossier.blueprint.targets]
    yield pairs("", [*dossier.said.migration.titled(), ("Tables that it rebuilds", rebuilt)])


def _rollback(dossier: Dossier) -> _Blocks:
    previous, contract, said = dossier.previous, dossier.evidence.earlier_contract, dossier.said
    good: list[tuple[str, object]] = [("State", "Nothing built. A rollback drops the new tables.")]
    if previous:
        good = [
            ("Revision", previous.drafts.blueprint.revision),
            ("Digest of the approved map", previous.sealed.digest),
            ("Artifact (hash of the SQL)", previous.drafts.sql_hash),
            ("Snapshot", previous.snapshot_fingerprint),
            ("Contract", contract and f"Version {contract.version}, hash {contract.hash}"),
        ]
    yield pairs("Last known good", good)
    affected = [table.label for table in dossier.blueprint.targets]
    affected += [node.id for node in dossier.lineage.nodes if node.layer not in ("source", "bronze", "silver", "gold")]
    yield pairs(
        "Handoff", [*said.rollback.titled(), ("Decided by", said.people.rollback_authority), ("Affects", affected)]
    )
    for incident in (one for one in said.incidents if one.is_open):
        yield pairs(
            f"Incident: {incident.title}", [*incident.titled()[1:], ("Could reach", incident.impact(dossier.lineage))]
        )
        for kind, caption in (("fact", "Facts"), ("hypothesis", "Hypotheses")):
            entries = ((e.at.isoformat(), e.by, e.text, e.evidence) for e in incident.of_kind(kind))
            yield grid(caption, "When, By, Entry, Evidence", entries)


def _reviews(dossier: Dossier) -> _Blocks:
    digest = dossier.blueprint.digest
    rows = (
        (r.subject, words(r.verdict), r.by, r.on, r.reference, r.digest == digest)
        for r in standing(dossier.said.reviews)
    )
    yield grid("", "Review, Verdict, By, On, Reference, Of this revision", rows)


def _unknowns(dossier: Dossier) -> _Blocks:
    always = [
        "Consumers that nobody declared",
        "Rows that reached the source after the snapshot",
        "Plans and costs on the warehouse itself",
    ]
    stale = "Its expiry, or any change to the revision, the snapshot, a contract, a receipt, a review or an answer"
    yield pairs(
        "",
        [
            ("Not known", [*dossier.said.request.unknowns, *always]),
            ("What makes this packet stale", stale),
            ("What it does not prove", "Accuracy, compliance, security or recovery readiness"),
        ],
    )


BODY: dict[str, Callable[[Dossier], _Blocks]] = {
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
