"""Turns a sealed bundle into one table's files. An export adds only the signatures and the gate's status."""

import io
import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from seshat_engine.bundle import Bundle, Clearance, Revocation, SealedBundle
from seshat_engine.errors import InputError
from seshat_engine.exports import attestation, draft_files, layout, root_files
from seshat_engine.exports.artifacts import questions, readiness, shared_dimensions, source_map
from seshat_engine.exports.attestation import Claim, ClaimedPin, State, public_key_pem
from seshat_engine.markup.escaping import to_json
from seshat_engine.markup.yaml_text import read_yaml, to_yaml
from seshat_engine.record import Record
from seshat_engine.sql.stamp import parse_stamp

_TABLE_ID = re.compile(r"[a-z][a-z0-9_]{0,127}")
_EXTRA_PATH = re.compile(r"(?=.{,200}$)(?:\w[\w.-]*/)+\w[\w.-]*", re.ASCII)
_NOT_APPROVED = "SQL and other built files are exported only for an approved map. Have it approved first."
_SUBJECTS: dict[State, str] = {
    "approved": "feat: approve the map of {table}, revision {revision}",
    "draft": "docs: draft the map of {table}, revision {revision}",
    "revoked": "revert: revoke the approval of {table}, revision {revision}",
}


class ExportFiles(Record):
    table_id: str
    revision: int
    digest: str
    state: State
    subject: str  # of the commit
    files: dict[str, str]  # by path from the repository's root
    # SQL drafts, Metabase's files and their attestations, with NNNN for a migration's number.
    drafts: dict[str, str] = {}

    @property
    def has_migrations(self) -> bool:
        return any(map(draft_files.is_migration, self.drafts))

    def file(self, name: str) -> str:
        return self.files[layout.path_of(self.table_id, name)]


def export_files(
    sealed: SealedBundle,
    *,
    clearance: Clearance | None,
    blocking_reasons: Sequence[str],
    signing_key: bytes,
    extra_files: Mapping[str, str] = MappingProxyType({}),
    revocation: Revocation | None = None,
    drafts: Mapping[str, str] = MappingProxyType({}),
    reconciliation_report: str | None = None,
) -> ExportFiles:
    """Builds and signs the files. With a `revocation` the gate is OPEN, whatever `clearance` says."""
    bundle = sealed.open()
    table_id, revision = bundle.provenance.table_id, bundle.provenance.revision
    clearance = None if revocation else clearance
    _check_bundle(bundle, clearance, extra_files)
    _check_drafts(sealed, table_id, clearance, drafts, reconciliation_report)

    own = signed_artifacts(bundle, clearance) | {layout.BUNDLE: to_json(json.loads(sealed.text))}
    own |= {layout.RECONCILIATION: reconciliation_report} if reconciliation_report else {}
    attested = {layout.path_of(table_id, name): text for name, text in own.items()}
    attested |= {path: layout.with_lf(text) for path, text in extra_files.items()}
    status = readiness.build(bundle, sealed.digest, clearance, blocking_reasons, revocation)
    claim = Claim(
        table_id=table_id,
        revision=revision,
        bundle_digest=sealed.digest,
        clearance=clearance,
        revocation=revocation,
        lookups=[ClaimedPin(table=pin.table, digest=pin.digest, relied_on=pin.relied_on) for pin in bundle.lookups],
        readiness=readiness.signed_part(status),
    )
    unattested = {
        layout.READINESS: to_yaml(status),
        layout.ATTESTATION: attestation.sign(claim, attested, signing_key),
        layout.PUBLIC_KEY: public_key_pem(signing_key),
    }
    files = attested | {layout.path_of(table_id, name): text for name, text in unattested.items()}
    return ExportFiles(
        table_id=table_id,
        revision=revision,
        digest=sealed.digest,
        state=claim.state,
        subject=_SUBJECTS[claim.state].format(table=table_id, revision=revision),
        files=dict(sorted(files.items())),
        drafts=_signed_drafts(claim, drafts, signing_key),
    )


def signed_artifacts(bundle: Bundle, clearance: Clearance | None) -> dict[str, str]:
    """The five artifacts as they are committed. `verify` repeats this on old exports, so its output never changes."""
    if clearance is None:
        return dict(bundle.files)
    return bundle.files | {
        layout.MAP: source_map.with_reviewers(bundle.files[layout.MAP], clearance.approvals),
        layout.QUESTIONS: questions.with_gate_cleared(bundle.files[layout.QUESTIONS]),
    }


def zip_bytes(export: ExportFiles, along: Sequence[ExportFiles] = ()) -> bytes:
    """The export as a zip file. Unpacked and committed, it is a repository that the kit accepts.

    `along` has the tables that it relies on, in dependency order.
    """
    exports = [*along, export]
    files = root_files.files_to_write(lambda _: None, any(one.has_migrations for one in exports))
    for one in exports:
        files |= one.files | draft_files.numbered(one.drafts, files)
    maps = {one.table_id: read_yaml(one.file(layout.MAP)) or {} for one in exports} if along else {}
    if declared := shared_dimensions.declare({}, maps, list(maps)):
        files[layout.SHARED_DIMENSIONS] = to_yaml(declared)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in sorted(files.items()):
            entry = zipfile.ZipInfo(path)  # dated 1980, so the same export gives the same bytes
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _signed_drafts(claim: Claim, drafts: Mapping[str, str], signing_key: bytes) -> dict[str, str]:
    """Adds the drafts' own attestations, so they stay covered when the same approval is exported without them."""
    signed = dict(drafts)
    for kind in draft_files.KINDS:
        if files := {path: text for path, text in drafts.items() if draft_files.kind_of(path, claim.table_id) == kind}:
            signed[layout.path_of(claim.table_id, kind)] = attestation.sign(claim, files, signing_key)
    return signed


def _check_drafts(
    sealed: SealedBundle, table_id: str, clearance: Clearance | None, drafts: Mapping[str, str], report: str | None
) -> None:
    if clearance is None and (drafts or report):
        raise InputError(_NOT_APPROVED)
    own = table_id, sealed.digest
    for path, text in drafts.items():
        if not draft_files.kind_of(path, table_id) or (parse_stamp(text) or own) != own:
            raise InputError(f"{path!r} is not a draft of this approval. Make the drafts again.")
    if report and sealed.digest not in report:
        raise InputError("The reconciliation is of another approval. Reconcile again.")


def _check_bundle(bundle: Bundle, clearance: Clearance | None, extra_files: Mapping[str, str]) -> None:
    table_id = bundle.provenance.table_id
    if not _TABLE_ID.fullmatch(table_id):
        raise InputError("A table's id is lower-case letters, digits and underscores, and starts with a letter.")
    if clearance is None and extra_files:
        raise InputError(_NOT_APPROVED)
    if clearance and not clearance.approvals:
        raise InputError("The gate is cleared by a reviewer's approval, and this map has none.")
    if clearance and any(question.status == "open" for question in bundle.questions):
        raise InputError("A map with an open question cannot be exported as approved. Answer it and submit again.")
    names = *bundle.files, layout.READINESS, layout.BUNDLE, layout.ATTESTATION, layout.PUBLIC_KEY
    taken = {layout.path_of(table_id, name) for name in names}
    for path in extra_files:
        in_another_map = path.startswith(f"{layout.MAPPINGS}/") and not path.startswith(layout.path_of(table_id, ""))
        if not _EXTRA_PATH.fullmatch(path) or path.lower() in taken or in_another_map:
            raise InputError(f"{path!r} cannot be exported. Give the file a short, plain path of its own in a folder.")
