"""Collects every finding about a change, each under the part of the packet that it belongs to."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain

from seshat_engine.changes.classification import access_gaps, privacy_gaps
from seshat_engine.changes.cost import cost_gaps
from seshat_engine.changes.facts import ChangeFacts
from seshat_engine.changes.findings import PacketFinding, gap, unfilled
from seshat_engine.changes.form_records import same_person
from seshat_engine.changes.handoff import matter_gaps, review_gaps
from seshat_engine.changes.lineage_gaps import lineage_gaps
from seshat_engine.changes.quality import quality_gaps
from seshat_engine.changes.totals import reconciliation_gaps
from seshat_engine.changes.validation import REHEARSAL, validation_gaps
from seshat_engine.fingerprints import sha256

_ORDER = ("stop", "gap", "note")


def findings_of(facts: ChangeFacts, today: date) -> list[PacketFinding]:
    """What stops the release first, then the gaps, then the notes."""
    answers, digest = facts.all_answers, facts.blueprint.digest
    by_part: dict[int, Iterable[PacketFinding]] = {
        2: _of_candidate(facts),
        3: unfilled(answers.people, "The authority card", "data_steward"),
        4: _of_contract(facts),
        5: _of_changes(facts),
        6: chain(privacy_gaps(facts.lineage, facts.classified), access_gaps(answers.roles, today)),
        7: lineage_gaps(facts.lineage),
        8: _of_tests(facts),
        9: _of_reconciliation(facts),
        10: _of_quality(facts),
        11: matter_gaps(answers.matters, answers.incidents, today),
        12: _of_cost(facts),
        13: _of_consumers(facts),
        14: _of_migration(facts),
        15: unfilled(answers.rollback, "The rollback handoff", "rollback_authority"),
        16: review_gaps(answers.reviews, answers.people, digest),
        19: unfilled(answers.request, "The request", "transformation_owner"),
    }
    found = [
        one.model_copy(update={"part": part, "person": _who_can_close(one, facts)})
        for part, findings in by_part.items()
        for one in findings
    ]
    return sorted(found, key=lambda finding: _ORDER.index(finding.effect))


def _who_can_close(finding: PacketFinding, facts: ChangeFacts) -> str:
    usual = finding.person or facts.all_answers.people.holding(finding.role)
    return facts.second_people.get((finding.kind, finding.subject), usual)


def _of_candidate(facts: ChangeFacts) -> Iterator[PacketFinding]:
    candidate, scope = facts.all_answers.candidate, facts.all_answers.scope
    yield from unfilled(candidate, "The candidate", "transformation_owner")
    yield from unfilled(scope, "The authority card", "platform_owner")
    if scope.environments and candidate.environment and candidate.environment not in scope.environments:
        yield gap("out_of_scope", "platform_owner", f"{candidate.environment} is not an approved environment.")
    fixture = facts.all_answers.contract.terms.fixture if facts.all_answers.contract else ""
    if scope.fixtures and fixture and fixture not in scope.fixtures:
        yield gap("out_of_scope", "platform_owner", f"{fixture} is not an approved fixture.")
    if (usage := facts.usage) and not facts.usage_signoff:
        named = f"The fixture “{usage.fixture}” and the environment “{usage.environment}”"
        yield gap("scope_unapproved", "platform_owner", f"{named} have not been approved as they now stand.")


def _of_contract(facts: ChangeFacts) -> Iterator[PacketFinding]:
    contract, signoff = facts.all_answers.contract, facts.all_answers.contract_signoff
    earlier = facts.evidence.earlier_contract
    if contract is None:
        yield gap("evidence_missing", "source_owner", "The source has no contract.")
        return
    yield from unfilled(contract, "The source contract", "source_owner")
    yield from unfilled(contract.terms, "The source contract", "source_owner")
    if contract.status == "draft":
        yield gap(
            "contract_draft", "source_owner", "The source contract is a draft until it has an owner and a version."
        )
    elif not (signoff and signoff.holds_for(contract.hash, contract.owner)):
        message = "The source contract has not been approved as it now stands."
        yield PacketFinding(kind="contract_unapproved", role="source_owner", message=message, person=contract.owner)
    if earlier and earlier.version == contract.version and earlier.hash != contract.hash:
        yield gap("contract_version", "source_owner", f"The contract changed and is still version {contract.version}.")
    if tested := facts.evidence.conformance:
        yield from tested.breaches if tested.contract_hash == contract.hash else ()
    if (latest := facts.evidence.latest_conformance) and latest.contract_hash == contract.hash:
        for breach in latest.breaches:
            yield breach.model_copy(update={"message": f"In the latest snapshot: {breach.message}"})
    if facts.conformance is None:
        kind = "evidence_stale" if tested else "evidence_missing"
        yield gap(kind, "transformation_owner", "The approved snapshot has not been tested against this contract.")


def _of_changes(facts: ChangeFacts) -> Iterator[PacketFinding]:
    for change in facts.changes:
        note = PacketFinding(
            kind=change.kind, role="source_owner", message=change.full_message, subject=change.subject, effect="note"
        )
        if change in facts.undecided:
            message = f"{change.full_message} Say whether one of the new columns is the same under another name."
            note = note.model_copy(update={"effect": "gap", "message": message})
        yield note
    contract = facts.all_answers.contract
    in_source = [one for one in facts.changes if one.is_breaking and one.subject.startswith("source.")]
    if contract and contract.terms.compatibility == "additive_only" and in_source:
        yield gap("incompatible_change", "source_owner", f"The contract allows only additions. {in_source[0].message}")
    if facts.evidence.latest_profile:
        message = "The source has been read again since this revision was approved. Have the map approved on it."
        yield gap("evidence_stale", "transformation_owner", message)
    if faults := facts.evidence.latest_faults:
        message = "The approved map does not run on the latest snapshot, so no metric here is worked out from that."
        yield gap("map_does_not_run", "transformation_owner", f"{message} {faults[0]}")


def _of_tests(facts: ChangeFacts) -> Iterator[PacketFinding]:
    yield from validation_gaps(facts.test_statuses, facts.coverage)
    if not facts.blueprint.outcome.silver_rows:
        message = "No row reaches silver, so the rehearsal has nothing to measure."
        yield gap("empty_population", "transformation_owner", message, REHEARSAL)


def _of_reconciliation(facts: ChangeFacts) -> Iterator[PacketFinding]:
    evidence = facts.evidence
    if evidence.overruled:
        message = f"The last reconciliation with the warehouse does not stand. {evidence.overruled}"
        yield gap("reconciliation_overruled", "transformation_owner", message)
    if evidence.reconciled or not evidence.overruled:
        yield from reconciliation_gaps(evidence.reconciled, facts.blueprint.digest)


def _of_quality(facts: ChangeFacts) -> Iterator[PacketFinding]:
    if not facts.quality:
        yield gap("quality_unmeasured", "quality_reviewer", "Quality is measured once the contract has been tested.")
    yield from quality_gaps(facts.quality)
    for metric in facts.evidence.metrics:
        if metric.standing == "fails_its_checks":
            message = f"The metric {metric.name} fails its own checks."
            yield PacketFinding(kind="metric_failed", role="business_owner", message=message, person=metric.owner)


def _of_cost(facts: ChangeFacts) -> Iterator[PacketFinding]:
    reviews, release = facts.evidence.queries, facts.release
    yield from cost_gaps(reviews, facts.all_answers.ceiling, release.drafts, release.snapshot_fingerprint)
    reviewed = {(one.name, one.sql_hash) for one in reviews}
    for query in facts.all_answers.pasted:
        if (query.name, sha256(query.sql)) not in reviewed:
            yield gap("evidence_missing", "transformation_owner", f"“{query.name}” has not been reviewed.", query.name)


def _of_consumers(facts: ChangeFacts) -> Iterator[PacketFinding]:
    if not facts.all_answers.consumers:
        yield gap("evidence_missing", "business_owner", "No consumer is declared, so nobody is known to be affected.")
    for consumer in facts.all_answers.consumers:
        name, theirs = consumer.name, list(unfilled(consumer, f"The contract of {consumer.name}", "business_owner"))
        if consumer in facts.reached_consumers and not facts.acknowledgment(consumer):
            theirs.append(
                gap("acknowledgment_missing", "consumer", f"{name} has not acknowledged this revision.", name)
            )
        breaking = [one for one in facts.changes_for(consumer) if one.is_breaking]
        if breaking and consumer.compatibility == "additive_only":
            message = f"{name} accepts only additions. {breaking[0].message}"
            theirs.append(gap("incompatible_change", "consumer", message, name))
        yield from (one.model_copy(update={"person": consumer.owner}) for one in theirs)


def _of_migration(facts: ChangeFacts) -> Iterator[PacketFinding]:
    migration = facts.all_answers.migration
    yield from unfilled(migration, "The migration", "platform_owner")
    if same_person(migration.operator, facts.all_answers.people.release_approver):
        yield gap("duties_overlap", "platform_owner", "The release approver cannot also run the migration.")
