"""Plans which Metabase files a commit writes and removes, in folders that other people and Metabase write to."""

from collections.abc import Mapping

from seshat_engine.errors import InputError
from seshat_engine.exports.attestation import SignedStatement
from seshat_engine.exports.draft_files import METABASE_ATTESTATION
from seshat_engine.exports.export import ExportFiles
from seshat_engine.exports.git.drafts import DraftPlan
from seshat_engine.exports.git.tree import Tree
from seshat_engine.exports.metabase_layout import entity_id_of, is_synced
from seshat_engine.sql.stamp import parse_stamp


class MetabasePlan(DraftPlan):
    """A push from Metabase renames our files and drops their stamps, but keeps their ids. They stay ours.

    Left beside a new export they would hide it, since Metabase loads only one file for each id.
    """

    def __init__(
        self, export: ExportFiles, tree: Tree, earlier: SignedStatement | None, last_written: Mapping[str, str]
    ) -> None:
        self._our_ids = {entity_id_of(text) for path, text in export.drafts.items() if is_synced(path)}
        self._our_ids.update(earlier.entity_ids.values() if earlier else ())
        self._synced = tree.read_all([*filter(is_synced, tree.paths)]) if self._our_ids else {}
        super().__init__(METABASE_ATTESTATION, export, tree, earlier, last_written)
        if taken := [path for path in self.files if path in self._synced and not self._is_ours(path)]:
            raise InputError(
                f"Someone else's file is in the way, so nothing was written: {', '.join(taken)}. "
                "Give it another name, which makes no difference to Metabase, then export again."
            )

    def _is_ours(self, path: str) -> bool:
        text = self._synced.get(path, "")
        if entity_id := entity_id_of(text):
            return entity_id in self._our_ids or (parse_stamp(text) is not None and super()._is_ours(path))
        return super()._is_ours(path)
