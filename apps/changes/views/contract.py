"""The source contract: its terms, its fields, its owner's approval and ODCS."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.http import Request
from apps.changes.desk import Desk
from apps.changes.forms import ContractImportForm, EntryForm
from apps.changes.people import active_names
from apps.changes.services import contracts
from apps.changes.services.answering import validated
from apps.changes.services.editing import edit_desk
from apps.changes.views.page import DeskPage
from apps.core.column_window import ColumnWindow
from apps.core.downloads import attachment
from apps.core.errors import Conflict, Invalid
from apps.core.forms import refusals_on
from apps.workflow.state import TableState, state_of, table_or_404
from seshat_engine.changes.contracts import (
    ContractField,
    ContractTerms,
    SourceContract,
    lost_by_drafting,
    offered_limits,
)
from seshat_engine.maps.limits import MAX_CHARACTERS
from seshat_engine.readers.text import decode_document

_VERSIONS_SHOWN = 20


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: Request, table_id: str) -> HttpResponse:
    page, data = DeskPage(request, table_id), request.POST if request.method == "POST" else None
    desk = page.desk
    contract = contracts.current(desk)
    choices = {
        "owner": active_names(desk.table),
        "key": [*contract.key, *(one.name for one in contract.fields)],  # a key keeps its order
        "event_field": [one.name for one in contract.fields if one.silver_type.has_day and not one.is_personal],
        "deletion_field": [one.name for one in contract.fields if one.type == "boolean"],
    }
    suggested = {} if desk.contract else {"owner": desk.facts.all_answers.people.source_owner}
    form = EntryForm(SourceContract, data, initial=contract.to_plain() | suggested, choices=choices)
    terms = EntryForm(ContractTerms, data, initial=contract.terms.to_plain(), fallback=desk.defaults.terms)
    if form.is_bound:
        contracts.require_editor(desk, request.user)
    if form.is_valid() and terms.is_valid():
        with refusals_on(form):
            typed = form.typed | {"terms": validated(ContractTerms, terms.typed)}
            with edit_desk(table_id) as locked:
                contracts.edit(locked, typed, seen=request.POST.get("seen", ""), actor=request.user)
            return _saved(request, table_id)
    return page.show(
        "contract",
        contract=contract,
        form=form,
        terms=terms,
        importing=ContractImportForm(),
        last_import=next(iter(desk.store.current(contracts.IMPORT_TOPIC)), None),
        window=ColumnWindow(list(enumerate(contract.fields, 1)), request.GET, lambda numbered: numbered[1].name),
        offers=_offers(desk, page.state),
        limited=sum(one.has_limits for one in contract.fields),  # the offers that come first
        seen=request.POST.get("seen", contract.hash),
        may_edit=contracts.may_edit(desk, request.user),
        why_cannot_approve=desk.second_people.why_cannot_approve_contract(request.user),
        signoff=desk.answers.contract_signoff if contracts.is_signed(desk) else None,
        is_behind=desk.drafted_contract.fields != contract.fields or desk.drafted_contract.key != contract.key,
        losses=lost_by_drafting(contract, desk.drafted_contract),
        tested=desk.facts.conformance,
        gaps=page.gaps_here,
        part=page.packet.part(4),
        versions=desk.store.statements.filter(topic="contract").reverse()[:_VERSIONS_SHOWN],
    )


@require_http_methods(["GET", "HEAD", "POST"])
def field(request: Request, table_id: str, position: int) -> HttpResponse:
    page = DeskPage(request, table_id)
    contracts.require_editor(page.desk, request.user)
    contract = contracts.current(page.desk)
    if not 1 <= position <= len(contract.fields):
        raise Http404
    one = contract.fields[position - 1]
    form = EntryForm(ContractField, request.POST if request.method == "POST" else None, initial=one.to_plain())
    if form.is_valid():
        with refusals_on(form):
            with edit_desk(table_id) as desk:
                contracts.edit_field(desk, one.name, form.typed, seen=request.POST.get("seen", ""), actor=request.user)
            return _saved(request, table_id)
    seen = request.POST.get("seen", contract.hash)
    return page.show("field", field=one, form=form, seen=seen)


@require_POST
def take_limits(request: Request, table_id: str) -> HttpResponse:
    state, ticked = state_of(table_id), set(request.POST.getlist("offers"))
    with edit_desk(state.table.pk) as desk:
        # By hash, so that a newer profile cannot slip in values that the author never saw.
        offered = [one for one in _offers(desk, state) if one.hash in ticked]
        if len(offered) < len(ticked):
            contracts.require_editor(desk, request.user)
            raise Conflict("The contract or the profile changed after you opened this page. Open it again.")
        contracts.set_limits(desk, offered, seen=request.POST.get("seen", ""), actor=request.user)
    return _saved(request, table_id)


@require_POST
def draft_again(request: Request, table_id: str) -> HttpResponse:
    with edit_desk(table_or_404(table_id).pk) as desk:
        contracts.draft_again(desk, seen=request.POST.get("seen", ""), actor=request.user)
    return _saved(request, table_id)


@require_POST
def import_odcs(request: Request, table_id: str) -> HttpResponse:
    form = ContractImportForm(request.POST, request.FILES)
    with edit_desk(table_or_404(table_id).pk) as desk:
        contracts.require_editor(desk, request.user)
        if not form.is_valid():
            raise Invalid("Choose an ODCS file that is not empty.")
        text, warnings = decode_document(form.cleaned_data["file"].read(4 * MAX_CHARACTERS + 4), "The contract")
        notes = contracts.import_odcs(desk, text, seen=request.POST.get("seen", ""), actor=request.user)
    for warning in warnings:
        messages.warning(request, warning)
    if not notes:
        return _saved(request, table_id)
    messages.warning(request, "The contract is saved, but it differs from the file. The differences are listed below.")
    return redirect("changes:contract", table_id)


@require_POST
def sign(request: Request, table_id: str) -> HttpResponse:
    with edit_desk(table_or_404(table_id).pk) as desk:
        contracts.sign(desk, seen=request.POST.get("seen", ""), actor=request.user)
    messages.success(request, "You approved the contract as it stands.")
    return redirect("changes:contract", table_id)


@require_safe
def download(request: Request, table_id: str) -> HttpResponse:
    text = contracts.as_odcs(DeskPage(request, table_id).desk)
    return attachment(text, f"{table_id}.odcs.yaml", "application/yaml")


def _offers(desk: Desk, state: TableState) -> list[ContractField]:
    """The fields that have limits, then the limits that the profile suggests."""
    contract, profile = (
        contracts.current(desk),
        desk.approved_profile if desk.is_on_latest_snapshot else state.landed_profile,
    )
    fields = {one.name: one for one in contract.fields}
    others = [one for one in offered_limits(contract, profile) if one != fields[one.name]]
    return [*(one for one in contract.fields if one.has_limits), *others]


def _saved(request: Request, table_id: str) -> HttpResponse:
    messages.success(request, "The contract is saved.")
    return redirect("changes:contract", table_id)
