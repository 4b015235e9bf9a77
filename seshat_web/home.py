"""The folder that holds an instance's state, and the secrets made for it."""

import base64
import json
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from apps.engine.errors import InputError

_SECRETS = ("SECRET_KEY", "ENCRYPTION_KEYS", "SIGNING_KEY")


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
        path = self.folder() / "secrets.json"
        if not path.exists():
            _create_secrets(path)
        return str(json.loads(path.read_text())[name])


def _create_secrets(path: Path) -> None:
    made = {name: base64.urlsafe_b64encode(secrets.token_bytes(32)).decode() for name in _SECRETS}
    made["SECRET_KEY"] = secrets.token_urlsafe(50)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        json.dump(made, draft, indent=2)
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):  # another process won the race, and its keys may be in use already
            os.link(draft.name, path)
