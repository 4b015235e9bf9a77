"""Plans one table's part of a commit: which files to write or remove, and which were edited by hand."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from seshat_engine.errors import InputError
from seshat_engine.exports import attestation, draft_files, layout, root_files
from seshat_engine.exports.artifacts import readiness, readiness_merge
from seshat_engine.exports.attestation import SignedStatement, file_hash
from seshat_engine.exports.export import ExportFiles
from seshat_engine.exports.git.content import reads_cleared
from seshat_engine.exports.git.drafts import DraftPlan
from seshat_engine.exports.git.metabase import MetabasePlan
from seshat_engine.exports.git.tree import Tree
from seshat_engine.markup.yaml_text import read_yaml, to_yaml

_SILENT_ON_APPROVAL = layout.PROFILE, layout.ASSUMPTIONS, layout.RECONCILIATION


class EditedByHand(InputError):
    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(paths)  # so that it can be pickled
        self.paths = [*paths]

    def __str__(self) -> str:
        return (
            f"Changed in the repository since the last export: {', '.join(self.paths)}. Nothing was written. "
            "Bring those changes into the map or undo them, or export again and choose to overwrite."
        )


class TablePlan:
    def __init__(self, export: ExportFiles, tree: Tree, last_written: Mapping[str, str]) -> None:
        self.export, self._tree, self._last_written = export, tree, last_written
        self._status_path = self._path(layout.READINESS)
        self._their_status = read_yaml(tree.read(self._status_path) or "", self._status_path)
        self._earlier = self._earlier_statement(layout.ATTESTATION)
        sql, metabase = draft_files.ATTESTATION, draft_files.METABASE_ATTESTATION
        self._drafts = [
            DraftPlan(sql, export, tree, self._earlier_statement(sql), last_written),
            MetabasePlan(export, tree, self._earlier_statement(metabase), last_written),
        ]
        self._artifacts = self._own_files()
        self.own_files = self._artifacts | {path: text for one in self._drafts for path, text in one.files.items()}

    @property
    def would_undo_an_approval(self) -> bool:
        """True for a draft over an approved map, and for a revocation over a later approval."""
        if not reads_cleared(self._tree, self.export.table_id):
            return False
        return self.export.state == "draft" or (self.export.state == "revoked" and self._has_later_approval)

    def conflicts(self) -> list[str]:
        if self.export.state == "approved" and self._has_later_approval:
            return [self._path(layout.MAP)]  # a slow export must not overwrite a newer one
        edited = [path for path in self._artifacts if self._was_edited(path)]
        return edited + [path for one in self._drafts for path in one.conflicts()]

    @cached_property
    def changes(self) -> dict[str, str | None]:
        """The new text of each changed path. None removes a file."""
        shared = root_files.files_to_write(self._tree.read, self.export.has_migrations)
        files = {path: text for path, text in shared.items() if not self._tree.obstacle(path)} | self.own_files
        retired = {path: text for one in self._drafts for path, text in one.retired.items()}
        return {path: text for path, text in files.items() if not self._is_unchanged(path, text)} | retired

    @property
    def written(self) -> dict[str, str]:
        return {path: file_hash(text) for path, text in self.own_files.items()}

    @property
    def _has_later_approval(self) -> bool:
        claim = self._earlier.claim if self._earlier else None
        return claim is not None and claim.state == "approved" and claim.revision > self.export.revision

    def _path(self, name: str) -> str:
        return layout.path_of(self.export.table_id, name)

    def _is_unchanged(self, path: str, text: str) -> bool:
        """Line ends count, since other tools hash a file as it is."""
        return self._tree.read(path) == text

    def _earlier_statement(self, name: str) -> SignedStatement | None:
        """Our earlier attestation in the tree. It tells our files from edits, even if a pull request merged them."""
        pems = [self.export.file(layout.PUBLIC_KEY)]
        former = self._tree.read(self._path(layout.PUBLIC_KEY)) or ""
        if file_hash(former) == self._last_written.get(self._path(layout.PUBLIC_KEY)):
            pems.append(former)
        return self._statement(self._tree.read(self._path(name)) or "", pems)

    def _statement(self, text: str, pems: Sequence[str]) -> SignedStatement | None:
        try:
            statement = attestation.read(text, [key for pem in pems if (key := attestation.load_public_key(pem))])
        except attestation.BadAttestation:
            return None
        return statement if statement.claim.table_id == self.export.table_id else None

    def _own_files(self) -> dict[str, str]:
        files = dict(self.export.files)
        if self._their_status is not None:
            merged = readiness_merge.merge(read_yaml(files[self._status_path]) or {}, self._their_status)
            unchanged = merged == self._their_status  # then its comments and layout stay as well
            files[self._status_path] = (self._tree.read(self._status_path) or "") if unchanged else to_yaml(merged)
        if self.export.state == "revoked" and self._earlier:  # it has no need to touch people's notes in these
            for path in filter(self._was_edited, map(self._path, _SILENT_ON_APPROVAL)):
                del files[path]
        if self._earlier_covers_more():
            del files[self._path(layout.ATTESTATION)]
        return files

    def _earlier_covers_more(self) -> bool:
        """Whether this approval was exported before with further files, whose attestation should be kept."""
        pem = self.export.file(layout.PUBLIC_KEY)
        new = self._statement(self.export.file(layout.ATTESTATION), [pem])
        has_same_key = layout.with_lf(self._tree.read(self._path(layout.PUBLIC_KEY)) or "") == pem
        if not (new and self._earlier and has_same_key):
            return False
        return new.claim == self._earlier.claim and new.hashes.items() < self._earlier.hashes.items()

    def _was_edited(self, path: str) -> bool:
        found, earlier = self._tree.read(path), self._earlier
        if found is None or file_hash(found) in (file_hash(self.export.files[path]), self._last_written.get(path)):
            return False
        if earlier is None:
            return True
        if path == self._status_path:
            return readiness.signed_part(self._their_status or {}) != earlier.claim.readiness
        return path != self._path(layout.ATTESTATION) and file_hash(found) != earlier.hashes.get(path)
