"""The keyed hash of a personal column."""

import hmac
import secrets

import pyarrow as pa

from seshat_engine.dryrun.vectors import TEXTS, Mark, Mask, Vector

# The warehouse's key is never in a map. This one lasts as long as the process, so its hashes join to nothing.
THROWAWAY_KEY = secrets.token_bytes(32)


def hashed(texts: pa.Array, is_sentinel: Mask, key: bytes) -> pa.Array:
    digests = (
        text if text is None or stays else hmac.digest(key, text.encode(), "sha256").hex()
        for text, stays in zip(texts.to_pylist(), is_sentinel, strict=True)
    )
    return pa.array(digests, TEXTS)


def hashed_vector(vector: Vector, key: bytes) -> Vector:
    return Vector.of(vector.codes, hashed(vector.values, vector.entries(Mark.SENTINEL), key))
