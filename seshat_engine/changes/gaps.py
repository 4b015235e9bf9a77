"""Collects every finding about a change, each under the part of the packet that it belongs to."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain

from seshat_engine.changes.classification import access_gaps, privacy_gaps
from seshat_engine.changes.cost import cost_gaps
from seshat_engine.changes.dossier import Dossier
from seshat_engine.changes.entries import same_person
from seshat_engine.changes.findings import PacketFinding, gap, unfilled
from seshat_engine.changes.handoff import matter_gaps, review_gaps
from seshat_engine.changes.lineage import lineage_gaps
from seshat_engine.changes.quality import quality_gaps
from seshat_engine.changes.totals import reconciliation_gaps
from seshat_engine.changes.validation import validation_gaps
from seshat_engine.fingerprints import sha256

_ORDER = ("stop", "gap", "note")


def findings_of(dossier: Dossier, today: date) -> list[PacketFinding]:
    """What stops the release first, then the gaps, then the notes."""
    said, evidence, digest = dossier.said, dossier.evidence, dossier.blueprint.digest
    by_part: dict[int, Iterable[PacketFinding]] = {
        2: _of_candidate(dossier),
        3: unfilled(said.people, "The authority card", "data_steward"),
        4: _of_contract(dossier),
        5: _of_changes(dossier),
        6: chain(privacy_gaps(dossier.lineage, dossier.classified), access_gaps(said.roles, today)),
        7: lineage_gaps(dossier.lineage),
        8: validation_gaps(dossier.test_statuses, dossier.coverage),
        9: reconciliation_gaps(evidence.reconciled, digest),
        10: _of_quality(dossier),
        11: matter_gaps(said.matters, said.incidents, today),
        12: _of_cost(dossier),
        13: _of_consumers(dossier),
        14: _of_migration(dossier),
        15: unfilled(said.rollback, "The rollback handoff", "rollback_authority"),
        16: review_gaps(said.reviews, said.people, digest),
        19: unfilled(said.request, "The request", "transformation_owner"),
    }
    found = [
        one.model_copy(update={"part": part, "person": one.person or said.people.holding(one.role)})
        for part, findings in by_part.items()
        for one in findings
    ]
    return sorted(found, key=lambda finding: _ORDER.index(finding.effect))


def _of_candidate(dossier: Dossier) -> Iterator[PacketFinding]:
    candidate, scope = dossier.said.candidate, dossier.said.scope
    yield from unfilled(candidate, "The candidate", "transformation_owner")
    yield from unfilled(scope, "The authority card", "platform_owner")
    if scope.environments and candidate.environment and candidate.environment not in scope.environments:
        yield gap("out_of_scope", "platform_owner", f"{candidate.environment} is not an approved environment.")
    fixture = dossier.said.contract.terms.fixture if dossier.said.contract else ""
    if scope.fixtures and fixture and fixture not in scope.fixtures:
        yield gap("out_of_scope", "platform_owner", f"{fixture} is not an approved fixture.")
    if (usage := dossier.usage) and not dossier.usage_signoff:
        named = f"The fixture “{usage.fixture}” and the environment “{usage.environment}”"
        yield gap("scope_unapproved", "platform_owner", f"{named} have not been approved as they now stand.")


def _of_contract(dossier: Dossier) -> Iterator[PacketFinding]:
    contract, signoff = dossier.said.contract, dossier.said.contract_signoff
    earlier = dossier.evidence.earlier_contract
    if contract is None:
        yield gap("evidence_missing", "source_owner", "The source has no contract.")
        return
    yield from unfilled(contract, "The source contract", "source_owner")
    yield from unfilled(contract.terms, "The source contract", "source_owner")
    if contract.status == "draft":
        yield gap(
            "contract_draft", "source_owner", "The source contract is a draft until it has an owner and a version."
        )
    elif not (signoff and signoff.hash == contract.hash and same_person(signoff.by, contract.owner)):
        message = "Its owner has not approved the source contract as it now stands."
        yield PacketFinding(kind="contract_unapproved", role="source_owner", message=message, person=contract.owner)
    if earlier and earlier.version == contract.version and earlier.hash != contract.hash:
        yield gap("contract_version", "source_owner", f"The contract changed and is still version {contract.version}.")
    if tested := dossier.evidence.conformance:
        yield from tested.breaches if tested.contract_hash == contract.hash else ()
    if (latest := dossier.evidence.latest_conformance) and latest.contract_hash == contract.hash:
        for breach in latest.breaches:
            yield breach.model_copy(update={"message": f"In the latest snapshot: {breach.message}"})
    if dossier.conformance is None:
        kind = "evidence_stale" if tested else "evidence_missing"
        yield gap(kind, "transformation_owner", "The approved snapshot has not been tested against this contract.")


def _of_changes(dossier: Dossier) -> Iterator[PacketFinding]:
    for change in dossier.changes:
        note = PacketFinding(
            kind=change.kind, role="source_owner", message=change.told, subject=change.subject, effect="note"
        )
        if change in dossier.undecided:
            message = f"{change.told} Say whether one of the new columns is the same under another name."
            note = note.model_copy(update={"effect": "gap", "message": message})
        yield note
    contract = dossier.said.contract
    in_source = [one for one in dossier.changes if one.is_breaking and one.subject.startswith("source.")]
    if contract and contract.terms.compatibility == "additive_only" and in_source:
        yield gap("incompatible_change", "source_owner", f"The contract allows only additions. {in_source[0].message}")
    if dossier.evidence.latest_profile:
        message = "The source has been read again since this revision was approved. Have the map approved on it."
        yield gap("evidence_stale", "transformation_owner", message)


def _of_quality(dossier: Dossier) -> Iterator[PacketFinding]:
    if not dossier.quality:
        yield gap("quality_unmeasured", "quality_reviewer", "Quality is measured once the contract has been tested.")
    yield from quality_gaps(dossier.quality)
    for metric in dossier.evidence.metrics:
        if metric.standing == "fails_its_checks":
            message = f"The metric {metric.name} fails its own checks."
            yield PacketFinding(kind="metric_failed", role="business_owner", message=message, person=metric.owner)


def _of_cost(dossier: Dossier) -> Iterator[PacketFinding]:
    reviews, release = dossier.evidence.queries, dossier.release
    yield from cost_gaps(reviews, dossier.said.ceiling, release.drafts, release.snapshot_fingerprint)
    reviewed = {(one.name, one.sql_hash) for one in reviews}
    for query in dossier.said.pasted:
        if (query.name, sha256(query.sql)) not in reviewed:
            yield gap("evidence_missing", "transformation_owner", f"“{query.name}” has not been reviewed.", query.name)


def _of_consumers(dossier: Dossier) -> Iterator[PacketFinding]:
    if not dossier.said.consumers:
        yield gap("evidence_missing", "business_owner", "No consumer is declared, so nobody is known to be affected.")
    for consumer in dossier.said.consumers:
        name, theirs = consumer.name, list(unfilled(consumer, f"The contract of {consumer.name}", "business_owner"))
        if consumer in dossier.reached_consumers and not dossier.acknowledgment(consumer):
            theirs.append(
                gap("acknowledgment_missing", "consumer", f"{name} has not acknowledged this revision.", name)
            )
        breaking = [one for one in dossier.changes_for(consumer) if one.is_breaking]
        if breaking and consumer.compatibility == "additive_only":
            message = f"{name} accepts only additions. {breaking[0].message}"
            theirs.append(gap("incompatible_change", "consumer", message, name))
        yield from (one.model_copy(update={"person": consumer.owner}) for one in theirs)


def _of_migration(dossier: Dossier) -> Iterator[PacketFinding]:
    migration = dossier.said.migration
    yield from unfilled(migration, "The migration", "platform_owner")
    if same_person(migration.operator, dossier.said.people.release_approver):
        yield gap("duties_overlap", "platform_owner", "The release approver cannot also run the migration.")
