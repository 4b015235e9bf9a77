"""Takes what people told the change desk over to a source column's new name, when a map that reads it is approved.

Until then the desk is about the map that is in force, which has the old name. Each entry gets a new version in the
name of whoever declared the rename. No signature is carried: it covers the words that were signed.
"""

from collections.abc import Iterator
from dataclasses import replace

from apps.changes.desk import Desk, desk_of
from apps.changes.services.contracts import versioned
from apps.changes.topics import TOPICS, Topic
from apps.mapping.renames import last_renaming, renames_between
from apps.reviews.rounds import Round
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.changes.contracts import SourceContract
from seshat_engine.changes.form_records import FormRecord
from seshat_engine.changes.lineage import source_id
from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.renaming import Names


def carry_renames(table: Table) -> None:
    """After an approval. The caller holds the table's lock."""
    state = TableState(table)
    if not state.draft.rename_steps or (in_force := state.rounds.in_force) is None:
        return
    earlier = next((one for one in state.rounds.before(in_force.submission) if one.was_approved), None)
    if earlier is None or not (names := renames_between(earlier.submission.revision, in_force.submission.revision)):
        return
    desk, author = desk_of(state), last_renaming(earlier.submission.revision, in_force.submission.revision).author
    assert author, "a person declares a rename"
    for topic, was, entry in list(_renamed_entries(desk, earlier, names)):
        if topic.key_of(entry) != topic.key_of(was):
            desk.store.save(topic.slug, topic.key_of(was), None, actor=author)
        desk.store.save(topic.slug, topic.key_of(entry), entry, actor=author)
    if contract := desk.contract:
        desk.store.save("contract", "", versioned(desk, renamed_contract(contract, names)), actor=author)


def renamed_contract(contract: SourceContract, names: Names) -> SourceContract:
    known = {field.name for field in contract.fields}
    names = {old: new for old, new in names.items() if new not in known}
    return contract.model_copy(
        update={
            "fields": [one.model_copy(update={"name": names.get(one.name, one.name)}) for one in contract.fields],
            "key": [names.get(name, name) for name in contract.key],
            "event_field": names.get(contract.event_field, contract.event_field),
            "deletion_field": names.get(contract.deletion_field, contract.deletion_field),
        }
    )


def _renamed_entries(desk: Desk, earlier: Round, names: Names) -> Iterator[tuple[Topic, FormRecord, FormRecord]]:
    """Each entry that names one of the columns: its topic, and the entry before and after."""
    for one in desk.answers.classes:
        if one.field in names:
            yield TOPICS["classes"], one, one.model_copy(update={"field": names[one.field]})
    if not desk.answers.edges:
        return
    then = replace(desk, build=replace(desk.build, approval=earlier))
    was, now = then.build.blueprint, desk.build.blueprint
    ids = {source_id(old): source_id(new) for old, new in names.items()}
    for old, new in names.items():
        if old in was.landed and new in now.landed:
            ids[f"{was.bronze.label}.{was.landed[old]}"] = f"{now.bronze.label}.{now.landed[new]}"
    is_all = len(describe_changes(was.source_map, now.source_map, renamed=names)) == len(names)
    for edge in desk.answers.edges:
        moved = edge.model_copy(update={"upstream": ids.get(edge.upstream, edge.upstream)})
        field, successor = then.facts.lineage.by_id.get(edge.upstream), desk.facts.lineage.by_id.get(moved.upstream)
        # A field's checksum covers its source's name. If nothing else changed, an edge that was current stays so.
        if is_all and field and successor and field.checksum == edge.checksum:
            moved = moved.model_copy(update={"checksum": successor.checksum})
        if moved != edge:
            yield TOPICS["edges"], edge, moved
