"""File names and paths in an exported repository."""

PROFILE = "source-profile.md"
MAP = "source-map.yaml"
ASSUMPTIONS = "assumptions.md"
QUESTIONS = "unresolved-questions.md"
RECONCILIATION = "reconciliation-report.md"
READINESS = "readiness-status.yaml"

BUNDLE = "bundle.json"
ATTESTATION = "attestation.json"
PUBLIC_KEY = "attestation.pub"

MAPPINGS = "mappings"
SHARED_DIMENSIONS = "docs/quality/conformed-dimension-map.yaml"


def path_of(table_id: str, name: str) -> str:
    return f"{MAPPINGS}/{table_id}/{name}"


def with_lf(text: str) -> str:
    """Files are hashed with LF line ends, whatever a checkout made of them."""
    return text.replace("\r\n", "\n")


def text_of(content: bytes) -> str:
    """Decodes a repository's file. Bytes that are not UTF-8 survive, so writing it back loses nothing."""
    return content.decode(errors="surrogateescape")


def bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
