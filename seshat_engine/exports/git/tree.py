"""A commit's files, read and written as git objects. Nothing is checked out, so no link or filter has any effect."""

import copy
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from seshat_engine.errors import InputError
from seshat_engine.exports.git.command import Git
from seshat_engine.exports.layout import bytes_of, text_of

_FILE_MODES = ("100644", "100755")


@dataclass(frozen=True)
class Author:
    name: str
    email: str = ""


class Tree:
    def __init__(self, git: Git, commit: str | None) -> None:
        self._git, self.commit = git, commit
        self._entries: dict[str, tuple[str, str]] = {}
        self._texts: dict[str, str] = {}
        self._planned: dict[str, str | None] = {}
        for row in text_of(git.run("ls-tree", "-r", "-t", "-z", commit) if commit else b"").split("\0")[:-1]:
            details, _, path = row.partition("\t")
            mode, _, object_id = details.split()
            self._entries[path] = mode, object_id

    def after(self, changes: Mapping[str, str | None]) -> Self:
        """The files as they would be after these changes, to read. None removes a file."""
        changed = copy.copy(self)
        changed._planned = {**self._planned, **changes}
        return changed

    @property
    def paths(self) -> list[str]:
        return [path for path in {**self._entries, **self._planned} if self._planned.get(path, "") is not None]

    @property
    def has_parent(self) -> bool:
        # Read from the object itself, because a shallow fetch hides the parents from other commands.
        return self._git.line("cat-file", "commit", str(self.commit)).split("\n")[1].startswith("parent ")

    def read(self, path: str) -> str | None:
        """The file's text, or None if `path` is not a regular file."""
        if path in self._planned:
            return self._planned[path]
        mode, object_id = self._entries.get(path, ("", ""))
        if mode in _FILE_MODES and path not in self._texts:
            self._texts[path] = text_of(self._git.run("cat-file", "blob", object_id))
        return self._texts.get(path)

    def read_all(self, paths: Collection[str]) -> dict[str, str]:
        """The texts of those that are regular files, in one call of git."""
        unread = (path for path in paths if path not in self._planned and path not in self._texts)
        if files := {path: self._entries[path][1] for path in unread if self._entries[path][0] in _FILE_MODES}:
            request = "".join(f"{object_id}\n" for object_id in files.values())
            reply = io.BytesIO(self._git.run("cat-file", "--batch=%(objectsize)", payload=request.encode()))
            for path in files:
                self._texts[path] = text_of(reply.read(int(reply.readline())))
                reply.readline()
        return {path: text for path in paths if (text := self.read(path)) is not None}

    def obstacle(self, path: str) -> str | None:
        """The link, submodule, folder or file that writing `path` would destroy."""
        if path in self._entries and self._entries[path][0] not in _FILE_MODES:
            return path
        folders = map(str, PurePosixPath(path).parents)
        return next((name for name in folders if name in self._entries and self._entries[name][0] != "040000"), None)

    def commit_with(self, files: Mapping[str, str | None], author: Author, message: str) -> str:
        """Commits `files` on top of this tree and returns the commit's id. None removes a file."""
        git = self._git
        git.run("read-tree", self.commit or "--empty")
        rows = []
        for path, text in files.items():
            if text is None:
                rows.append(f"0 {self._entries[path][1]}\t{path}\0")
                continue
            if obstacle := self.obstacle(path):
                raise InputError(f"{obstacle} in the repository is a link, or is in the way of {path}. Move it.")
            object_id = git.line("hash-object", "-w", "--no-filters", "--stdin", payload=bytes_of(text))
            rows.append(f"{self._entries.get(path, _FILE_MODES)[0]} {object_id}\t{path}\0")
        git.run("update-index", "-z", "--index-info", payload=bytes_of("".join(rows)))
        name = _one_line(author.name)
        identity = {
            "GIT_AUTHOR_NAME": name if re.search(r"\w", name) else "Seshat Web",
            "GIT_AUTHOR_EMAIL": _one_line(author.email),
            "GIT_COMMITTER_NAME": "Seshat Web",
            "GIT_COMMITTER_EMAIL": _one_line(author.email),
        }
        parent = ["-p", self.commit] if self.commit else []
        return git.line("commit-tree", git.line("write-tree"), *parent, payload=message.encode(), environment=identity)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f<>]", " ", text).strip()
