"""A repository to export to, and which addresses are acceptable."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from seshat_engine.errors import InputError

Transport = Literal["file", "http", "https", "ssh", "git"]

_HOST = r"(?:[A-Za-z0-9][\w.-]*|\[[0-9A-Fa-f:.]+\])"
_USER = r"(?:\w[\w.%+~-]*@)?"
_URL_PATTERNS: dict[Transport, str] = {
    "file": r"/.*|file:///.*",
    "https": rf"https://{_USER}{_HOST}(?::\d{{1,5}})?/[^\s?#]*",
    "http": rf"http://{_USER}{_HOST}(?::\d{{1,5}})?/[^\s?#]*",
    "git": rf"git://{_HOST}(?::\d{{1,5}})?/\S+",
    "ssh": rf"ssh://{_USER}{_HOST}(?::\d{{1,5}})?/.+|{_USER}{_HOST}:(?![-:]|//).+",
}
_WITH_PASSWORD = re.compile(r"(https?://)([^/:@]*):([^/]*)@(.*)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
# Git's rules for a ref, and none that could be read as an option or a refspec.
_BAD_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-+/.]|/\.|[/.]$|\.lock(/|$)|^(@|HEAD|)$|^refs/")


@dataclass(frozen=True)
class Remote:
    url: str
    branch: str = "main"
    token: str | None = field(default=None, repr=False)
    ssh_key: str | None = field(default=None, repr=False)
    known_host: str | None = None  # lines as in a known_hosts file

    @property
    def transport(self) -> Transport:
        for transport, form in _URL_PATTERNS.items():
            if re.fullmatch(form, self.url) and not _CONTROL.search(self.url):
                return transport
        raise InputError(
            "This is not a git address. Give a full path (/srv/maps.git), an HTTPS address "
            "(https://host/team/maps.git) or an SSH address (git@host:team/maps.git)."
        )

    @property
    def local_path(self) -> Path | None:
        if self.transport != "file":
            return None
        return Path(unquote(self.url.removeprefix("file://")) if self.url.startswith("file:") else self.url)


def split_credential(url: str) -> tuple[str, str | None]:
    """Splits an address that was pasted with a token inside into the address and the token."""
    found = _WITH_PASSWORD.fullmatch(url)
    if not found:
        return url, None
    scheme, user, token, rest = found.groups()
    return f"{scheme}{user}{'@' if user else ''}{rest}", unquote(token) or None


def check_remote(remote: Remote) -> None:
    """Raises `InputError` if the remote could never work or would leak a credential. Uses no network."""
    if _WITH_PASSWORD.fullmatch(remote.url):
        raise InputError("Take the password out of the address and give it as the token, which is stored encrypted.")
    transport = remote.transport
    if transport in ("http", "https"):
        try:
            urlsplit(remote.url)
        except ValueError:
            raise InputError("The host in this address cannot be read. Check what is between the brackets.") from None
    if _BAD_BRANCH.search(remote.branch) or len(remote.branch) > 200:
        raise InputError("Git does not allow this branch name. Use letters, digits, - _ . and /, such as main.")
    if remote.token:
        _check_token(remote.token, transport, remote.url)
    if remote.ssh_key and transport != "ssh":
        raise InputError("An SSH key goes with an SSH address, such as git@host:team/maps.git.")
    if transport == "ssh" and "PRIVATE KEY-----" not in (remote.ssh_key or ""):
        raise InputError("An SSH address needs a private key with no passphrase. Paste it whole, from -----BEGIN on.")


def _check_token(token: str, transport: Transport, url: str) -> None:
    if _CONTROL.search(token):
        raise InputError("The token has a line break or a control character in it. Paste it again.")
    if transport != "https" and not (transport == "http" and _is_loopback(url)):
        raise InputError("A token is sent only over HTTPS. Use an address that starts with https://.")


def _is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
