"""Builds `readiness-status.yaml`. We write the first two stages; whoever builds on the map writes the later ones."""

import re
from collections.abc import Sequence
from typing import Any

from seshat_engine.bundle import Bundle, Clearance, Revocation, Signature
from seshat_engine.exports import layout
from seshat_engine.markup.yaml_text import list_at, mapping_at

Status = dict[str, Any]

SOURCE, MAPPING = "source_ready", "mapping_ready"
LATER_STAGES = ("silver_ready", "gold_ready", "semantic_model_ready", "dashboard_ready", "publish_ready")
HISTORY = "approval_history"

_ROLE_WORDS = {"analyst", "governance", "data_owner", "metric_owner", "report_owner", "owner"}
# `seshat approvals` lists a draft only if a reason has a word such as "approval".
_UNAPPROVED = "This revision of the map awaits approval by a named reviewer."


def build(
    bundle: Bundle, digest: str, clearance: Clearance | None, reasons: Sequence[str], revocation: Revocation | None
) -> Status:
    provenance = bundle.provenance
    source, source_approvals = _source_stage(bundle, revocation.clearance if revocation else clearance)
    mapping = _mapping_stage(provenance.table_id, clearance, reasons, revocation)
    current, current_stage = (SOURCE, source) if source["blocking_reasons"] else (MAPPING, mapping)
    approvals = source_approvals + (_map_approvals(bundle, digest, clearance) if clearance else [])
    status = {
        "table": f"bronze.{provenance.table_id}",
        "source_id": provenance.table_id,
        "source_family": provenance.source_system,
        "mapping_version": str(provenance.revision),
        "bundle_digest": digest,
        "current_stage": current,
        "stages": {SOURCE: source, MAPPING: mapping} | {name: _stage("not_started") for name in LATER_STAGES},
        "evidence": [],
        "blocking_reasons": current_stage["blocking_reasons"],
        "approvals": approvals,
    }
    days = [entry["at"] for entry in approvals] + ([str(provenance.profiled_on)] if provenance.profiled_on else [])
    if revocation:
        day = revocation.by.on.isoformat()
        ending = {"revoked_by": _owner(revocation.by), "revoked_at": day, "reason": revocation.reason}
        status[HISTORY] = [entry | ending for entry in _map_approvals(bundle, digest, revocation.clearance)]
        days.append(day)
    return status | ({"last_checked_at": max(days)} if days else {})


def signed_part(status: Status) -> Status:
    """The part of the status that the attestation covers. Others may change the rest of the file."""
    return {
        "table": status.get("table"),
        "source_id": status.get("source_id"),
        "bundle_digest": status.get("bundle_digest"),
        "stages": {name: mapping_at(status, "stages", name) for name in (SOURCE, MAPPING)},
        "approvals": [entry for entry in list_at(status, "approvals") if is_about_map(entry)],
    }


def is_about_map(approval: object) -> bool:
    return str(mapping_at(approval).get("stage")).strip() == MAPPING


def reads_approved(status: Status) -> bool:
    stage = mapping_at(status, "stages", MAPPING)
    return stage.get("status") in ("pass", "warning") or any(map(is_about_map, list_at(status, "approvals")))


def _stage(status: str, evidence: Sequence[str] = (), reasons: Sequence[str] = ()) -> Status:
    return {"status": status, "evidence": [*evidence], "blocking_reasons": [*reasons]}


def _source_stage(bundle: Bundle, clearance: Clearance | None) -> tuple[Status, list[Status]]:
    source_kind = bundle.profile["kind"]
    kind = {} if source_kind in ("parquet", "json", "html") else {"source_kind": source_kind}  # not the kit's words
    passed = kind | _stage("pass", [layout.path_of(bundle.provenance.table_id, layout.PROFILE)])
    if bundle.profile.get("row_count") is None:
        return kind | _stage("blocked", reasons=["The table has not been profiled."]), []
    if source_kind == "db-table":
        return passed, []
    confirmed = bundle.provenance.reading_confirmed
    if confirmed and confirmed.role != "governance":  # a role that the kit does not count here
        return passed, [_approval(SOURCE, confirmed, "Confirmed how the file was read.")]
    if clearance:
        return passed, [_approval(SOURCE, clearance.submitted, "Signed the profile of the file with the map.")]
    return kind | _stage("blocked", reasons=["How the file was read awaits an analyst's approval."]), []


def _mapping_stage(
    table_id: str, clearance: Clearance | None, reasons: Sequence[str], revocation: Revocation | None
) -> Status:
    if clearance:
        names = layout.MAP, layout.ASSUMPTIONS, layout.QUESTIONS, layout.ATTESTATION
        return _stage("pass", [layout.path_of(table_id, name) for name in names])
    first = _UNAPPROVED
    if revocation:
        first = f"{revocation.by.name} revoked the approval on {revocation.by.on}: {revocation.reason}"
    return _stage("blocked", reasons=[reason for reason in dict.fromkeys([first, *reasons]) if reason.strip()])


def _map_approvals(bundle: Bundle, digest: str, clearance: Clearance) -> list[Status]:
    # The kit wants each id named in the note, and would read a full stop as part of one.
    answered = " ".join(question.id for question in bundle.questions if question.status == "answered")
    what = f"revision {bundle.provenance.revision}" + (f" with the answers to {answered}" if answered else "")
    signed = [("Submitted", clearance.submitted), *(("Approved", approval) for approval in clearance.approvals)]
    return [_approval(MAPPING, signature, f"{verb} {what} ; bundle sha256 {digest}") for verb, signature in signed]


def _approval(stage: str, signature: Signature, note: str) -> Status:
    return {"stage": stage, "owner": _owner(signature), "at": signature.on.isoformat(), "note": note}


def _owner(signature: Signature) -> str:
    """Formats a signer for the kit, which refuses parentheses and role words as names. The attestation has it exact."""
    name = " ".join(signature.name.replace("(", "[").replace(")", "]").split())
    if not name or re.sub(r"[\s-]+", "_", name.lower()) in _ROLE_WORDS:
        name = f"'{name}'"
    return f"{name} ({signature.role})"
