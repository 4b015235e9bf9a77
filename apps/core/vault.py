"""Encryption at rest."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.fernet import Fernet, MultiFernet
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

_NONCE_BYTES = 12


def lock(secret: bytes) -> str:
    """Encrypts a credential or a data key under the instance's key."""
    return _instance_keys().encrypt(secret).decode()


def unlock(locked: str) -> bytes:
    return _instance_keys().decrypt(locked)


def seal(content: bytes, key: bytes) -> bytes:
    """Encrypts under a data key, so that deleting the key destroys the content."""
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, content, None)


def unseal(sealed: bytes, key: bytes) -> bytes:
    return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)


def derived_key(purpose: str, content: str) -> bytes:
    """A data key that is stored nowhere. It takes the instance's secret and the same `content` to make it again."""
    return salted_hmac(purpose, content, algorithm="sha256").digest()


def seal_for(person_id: str, text: str) -> str:
    """Seals a text that passes through a browser, which someone else may use next."""
    return urlsafe_base64_encode(seal(text.encode(), derived_key("person", person_id)))


def unseal_for(person_id: str, sealed: str) -> str | None:
    try:
        return unseal(urlsafe_base64_decode(sealed), derived_key("person", person_id)).decode()
    except (InvalidTag, ValueError):
        return None


def _instance_keys() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])
