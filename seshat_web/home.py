"""The folder that holds an instance's state, and the secrets made for it."""

import base64
import json
import os
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from seshat_engine.errors import InputError

SECRETS = ("SECRET_KEY", "ENCRYPTION_KEYS", "SIGNING_KEY")


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        default = "/var/lib/seshat-web" if os.geteuid() == 0 else platformdirs.user_data_dir("seshat-web")
        return cls(Path(os.environ.get("SESHAT_WEB_HOME") or default).expanduser().resolve())

    def folder(self, name: str = "") -> Path:
        """A folder that only this user can enter, made on first use."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / name).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot use {self.path / name}: {error.strerror}. Set SESHAT_WEB_HOME to a folder you can write to."
            ) from error
        return self.path / name

    def secret(self, name: str) -> str:
        """From the environment if it is set there; otherwise made once, at random, for this instance."""
        if value := os.environ.get(f"SESHAT_WEB_{name}"):
            return value
        return self._stored_secrets()[name]

    def replace_secrets(self, changes: Mapping[str, str]) -> None:
        _write_temporary(self._stored_secrets() | dict(changes), self.folder()).replace(self.path / "secrets.json")

    def _stored_secrets(self) -> dict[str, str]:
        path = self.folder() / "secrets.json"
        if not path.exists():
            made = {name: new_key() for name in SECRETS} | {"SECRET_KEY": secrets.token_urlsafe(50)}
            draft = _write_temporary(made, self.path)
            with suppress(FileExistsError):  # another process won the race, and its keys may be in use already
                path.hardlink_to(draft)
            draft.unlink()
        try:
            stored = json.loads(path.read_text())
            return {name: stored[name] for name in SECRETS}
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{path} cannot be read. Check who owns it, or put back a copy of it.") from None


def new_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def _write_temporary(stored: Mapping[str, str], folder: Path) -> Path:
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
        json.dump(stored, draft, indent=2)
        draft.flush()
        os.fsync(draft.fileno())
    return Path(draft.name)
