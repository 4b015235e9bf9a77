"""The attestation: an in-toto statement in a DSSE envelope, signed with the instance's Ed25519 key."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import FormatError, VerificationError
from securesystemslib.signer import CryptoSigner, SSlibKey  # type: ignore[attr-defined]  # it has no __all__

from seshat_engine.bundle import Clearance, Revocation
from seshat_engine.errors import InputError
from seshat_engine.exports.layout import bytes_of, with_lf
from seshat_engine.exports.metabase_layout import entity_id_of, is_synced
from seshat_engine.fingerprints import canonical_json
from seshat_engine.markup.escaping import to_json
from seshat_engine.record import Record, added_later

State = Literal["draft", "approved", "revoked"]
PublicKey = SSlibKey

_PAYLOAD_TYPE = "application/vnd.in-toto+json"
_STATEMENT_TYPE = "https://in-toto.io/Statement/v1"


class BadAttestation(InputError):
    pass


class ClaimedPin(Record):
    table: str
    digest: str
    relied_on: str


class Claim(Record):
    """What we attest about a table's map: the predicate of the in-toto statement."""

    table_id: str
    revision: int
    bundle_digest: str
    clearance: Clearance | None = None
    revocation: Revocation | None = None
    lookups: list[ClaimedPin] = added_later([])  # the claim holds only while these do; the bundle has them in full
    readiness: dict[str, Any]  # our part of readiness-status.yaml, which others extend and so cannot be hashed

    @property
    def state(self) -> State:
        return "revoked" if self.revocation else "approved" if self.clearance else "draft"

    @property
    def predicate_type(self) -> str:
        """Differs by state, so a tool that checks only type and signature cannot mistake a draft for an approval."""
        return f"urn:seshat-web:map:{self.state}:v1"


@dataclass(frozen=True)
class SignedStatement:
    claim: Claim
    hashes: dict[str, str]  # by path
    entity_ids: dict[str, str]  # of Metabase's files, by path


def file_hash(text: str) -> str:
    return hashlib.sha256(bytes_of(with_lf(text))).hexdigest()


def public_key_pem(signing_key: bytes) -> str:
    key = Ed25519PrivateKey.from_private_bytes(signing_key).public_key()
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


def load_public_key(pem: str) -> PublicKey | None:
    """None unless `pem` is an Ed25519 public key."""
    try:
        key = serialization.load_pem_public_key(bytes_of(pem))
    except (ValueError, UnsupportedAlgorithm):
        return None
    return _with_key_id(key) if isinstance(key, Ed25519PublicKey) else None


def sign(claim: Claim, files: Mapping[str, str], signing_key: bytes) -> str:
    statement = {
        "_type": _STATEMENT_TYPE,
        "subject": [_subject(path, files[path]) for path in sorted(files)],
        "predicateType": claim.predicate_type,
        "predicate": claim.to_plain(),
    }
    key = Ed25519PrivateKey.from_private_bytes(signing_key)
    envelope = Envelope(canonical_json(statement).encode(), _PAYLOAD_TYPE, {})
    envelope.sign(CryptoSigner(key, _with_key_id(key.public_key())))
    return to_json(envelope.to_dict())


def read(text: str, keys: Sequence[PublicKey]) -> SignedStatement:
    """Verifies the envelope and returns its statement. Raises `BadAttestation` unless one of `keys` signed it."""
    try:
        envelope = Envelope.from_dict(json.loads(text))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, FormatError):
        raise BadAttestation("is not a DSSE envelope") from None
    if not any(key.keyid in envelope.signatures for key in keys):
        raise BadAttestation("is not signed by a trusted key")
    if envelope.payload_type != _PAYLOAD_TYPE:
        raise BadAttestation("holds no in-toto statement")
    try:
        envelope.verify([*keys], threshold=1)
    except VerificationError:
        raise BadAttestation("does not match its signature") from None
    return _parse_statement(envelope.payload)


def _subject(path: str, text: str) -> dict[str, Any]:
    """A Metabase file's id is signed too, to find the file by after Metabase has renamed it."""
    entity_id = entity_id_of(text) if is_synced(path) else None
    annotations = {"annotations": {"entity_id": entity_id}} if entity_id else {}
    return {"name": path, "digest": {"sha256": file_hash(text)}, **annotations}


def _parse_statement(payload: bytes) -> SignedStatement:
    unknown = BadAttestation("is of a kind that this version does not know; upgrade seshat-web")
    try:
        plain = json.loads(payload)
        claim = Claim.model_validate(plain["predicate"])
        hashes = {str(subject["name"]): subject["digest"]["sha256"] for subject in plain["subject"]}
        entity_ids = {one["name"]: one["annotations"]["entity_id"] for one in plain["subject"] if "annotations" in one}
    except (ValueError, KeyError, TypeError):
        raise unknown from None
    if (plain.get("_type"), plain.get("predicateType")) != (_STATEMENT_TYPE, claim.predicate_type):
        raise unknown
    return SignedStatement(claim, hashes, entity_ids)


def _with_key_id(key: Ed25519PublicKey) -> PublicKey:
    # Our own id, because the library's default may change between its releases.
    return SSlibKey.from_crypto(key, keyid=hashlib.sha256(key.public_bytes_raw()).hexdigest())
