"""A table's source contract. Each version is kept, and tested on the snapshot."""

from collections.abc import Mapping, Sequence

from django.db.models.fields.json import KT

from apps.accounts.models import User
from apps.changes.desk import Desk
from apps.changes.people import EDITOR_ROLES, is_named, name_of
from apps.changes.services import queueing
from apps.changes.services.answering import FormValues, require_accounts, require_owner, stamp, validated
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.jobs import services as jobs
from apps.sources.models import Table
from seshat_engine.changes.contracts import ContractField, ImportReport, SourceContract, next_version
from seshat_engine.changes.form_records import Signoff
from seshat_engine.changes.odcs.document import ImportNotes
from seshat_engine.changes.odcs.properties import PERSONAL_LIMITS
from seshat_engine.changes.odcs.reading import from_odcs
from seshat_engine.changes.odcs.relationships import relationships_of
from seshat_engine.changes.odcs.writing import to_odcs

IMPORT_TOPIC = "contract_import"


def current(desk: Desk) -> SourceContract:
    """The stored contract or, until there is one, its draft."""
    return desk.contract or desk.drafted_contract


def as_odcs(desk: Desk) -> str:
    """Its relationships are the approved map's lookups. They are no part of what the contract's owner approves."""
    submission = desk.build.submission
    theirs = {pin.other.table_id: pin.other.revision.source_map for pin in submission.pins.all()}
    relationships = relationships_of(desk.build.blueprint.source_map, theirs)
    return to_odcs(_for_export(desk), relationships, is_looked_up=Table.objects.looking_up([desk.table.pk]).exists())


def _for_export(desk: Desk) -> SourceContract:
    """The contract to export. Allowed values come from rows, so they are left out until a person has saved it."""
    if desk.contract:
        return desk.contract
    draft = desk.drafted_contract
    return draft.model_copy(update={"fields": [one.model_copy(update={"allowed": []}) for one in draft.fields]})


def is_signed(desk: Desk) -> bool:
    signoff = desk.answers.contract_signoff
    return bool(signoff and desk.contract and signoff.hash == desk.contract.hash)


def may_edit(desk: Desk, person: User) -> bool:
    source_owner = desk.answers.people.filled_from(desk.defaults.people).source_owner
    return person.holds(*EDITOR_ROLES) or any(is_named(person, name) for name in (source_owner, current(desk).owner))


def require_editor(desk: Desk, actor: User) -> None:
    if not may_edit(desk, actor):
        raise Forbidden("This is for the source owner, or someone with the analyst, governance or data owner role.")


def edit(desk: Desk, typed: FormValues, *, seen: str, actor: User) -> None:
    _save(desk, validated(SourceContract, {**current(desk).to_plain(), **typed}), seen, actor)


def edit_field(desk: Desk, name: str, typed: FormValues, *, seen: str, actor: User) -> None:
    fields = [
        validated(ContractField, {**one.to_plain(), **typed}) if one.name == name else one
        for one in current(desk).fields
    ]
    for edited in (one for one in fields if one.name == name):
        if not edited.is_personal and name in desk.personal_fields:
            raise Invalid("This field stays personal while the map flags or masks it. Tick “Personal”.")
        if edited.rules_out_every_value:
            raise Invalid("No value could meet these limits. Change the range or the allowed values.")
    edit(desk, {"fields": fields}, seen=seen, actor=actor)


def set_limits(desk: Desk, ticked: Sequence[ContractField], *, seen: str, actor: User) -> None:
    """Fields missing from `ticked` lose their range and values. If a name is there twice, the later counts."""
    taken = {one.name: validated(ContractField, one.to_plain()) for one in ticked}
    edit(desk, {"fields": [taken.get(one.name, one.unlimited) for one in current(desk).fields]}, seen=seen, actor=actor)


def draft_again(desk: Desk, *, seen: str, actor: User) -> None:
    _save(desk, desk.drafted_contract, seen, actor)


def import_odcs(desk: Desk, text: str, *, seen: str, actor: User) -> list[str]:
    """Imports a contract. Returns how it differs from the file, which is also kept for whoever approves it."""
    imported, notes = from_odcs(text, desk.table.pk, also_called=[desk.table.relation])
    people = desk.table.readers
    known = (one for one in people if imported.owner in (one.username, one.email) or is_named(one, imported.owner))
    owner = next(known, None) if imported.owner else None
    if imported.owner and not owner:
        notes.add("The file's owner has no account here and so could not approve it. The owner stays as it was.")
    before = current(desk).owner
    new_owner = name_of(owner) if owner and not is_named(owner, before) else before
    imported = imported.model_copy(update={"owner": new_owner})
    saved = _save(desk, imported, seen, actor)
    _note_differences(imported, saved, notes)
    report = ImportReport(contract_hash=saved.hash, notes=notes.lines())
    desk.store.save(IMPORT_TOPIC, "", report, actor=actor)
    return report.notes


def _note_differences(imported: SourceContract, saved: SourceContract, notes: ImportNotes) -> None:
    for given, kept in zip(imported.fields, saved.fields, strict=True):
        if given.limits != kept.limits:
            notes.add(PERSONAL_LIMITS, kept.name)
    terms = zip(imported.terms.titled(), saved.terms.titled(), strict=True)
    if filled := [title for (title, given), (_, kept) in terms if given != kept]:
        notes.add(f"The team's defaults fill these terms: {'; '.join(filled)}.")
    if saved.terms.has_freshness and not saved.event_field:
        notes.add("Freshness is not tested until you choose a business date.")
    if saved.version != imported.version:
        notes.add(f"Version {imported.version} was approved with other content, so this one is {saved.version}.")


def sign(desk: Desk, *, seen: str, actor: User) -> None:
    contract = current(desk)
    actor.require_in_person(to="approve this contract")
    if refusal := desk.second_people.why_cannot_approve_contract(actor):
        raise Forbidden(refusal)
    _require_seen(desk, seen)
    if is_signed(desk):
        return
    if contract.status == "draft":
        raise Conflict("A contract needs a version before it can be approved. Give it one.")
    if _reuses_version(contract, _approved_hashes(desk)):
        raise Conflict(
            f"Version {contract.version} was approved with other content. "
            "Have the contract saved again, which moves its version on, and then approve it."
        )
    signer = {} if is_named(actor, contract.owner) else {"in_place_of": contract.owner}
    signoff = Signoff.model_validate(stamp(actor) | signer | {"hash": contract.hash})
    desk.store.save("contract_signoff", "", signoff, actor=actor)


def _require_seen(desk: Desk, seen: str) -> None:
    if seen != current(desk).hash:
        raise Conflict("The contract changed after you opened this page. Open it again, so that you lose nothing.")


def _save(desk: Desk, contract: SourceContract, seen: str, actor: User) -> SourceContract:
    require_editor(desk, actor)
    _require_seen(desk, seen)
    before = desk.contract.to_plain() if desk.contract else {}
    contract = desk.concealed(contract.model_copy(update={"terms": contract.terms.filled_from(desk.defaults.terms)}))
    require_accounts(desk.table, contract, ["owner"], before)
    require_owner("owner", before, contract, actor)
    saved = versioned(desk, contract)
    desk.store.save("contract", "", saved, actor=actor)
    jobs.enqueue_once(queueing.SOURCE_CHECK, table_id=desk.table.pk, actor=actor)
    return saved


def versioned(desk: Desk, contract: SourceContract) -> SourceContract:
    """Moves the version past each one that was ever approved with other content."""
    approved = _approved_hashes(desk)
    while _reuses_version(contract, approved):
        if (version := next_version(contract.version)) == contract.version:
            raise Invalid(f"Version {version} was approved with other content. Give the contract a new version first.")
        contract = contract.model_copy(update={"version": version})
    return contract


def _reuses_version(contract: SourceContract, approved: Mapping[str, str]) -> bool:
    return approved.get(contract.version.strip(), contract.hash) != contract.hash


def _approved_hashes(desk: Desk) -> dict[str, str]:
    """The hash last approved under each version. A signature is for the contract that was saved before it."""
    history = desk.store.statements.filter(topic__in=["contract", "contract_signoff"])
    approved, version = {}, ""
    for topic, saved_version, signed_hash in history.values_list("topic", KT("content__version"), KT("content__hash")):
        if topic == "contract":
            version = (saved_version or "").strip()
        else:
            approved[version] = signed_hash
    return approved
