"""Uploading files, and the preview in which the uploader confirms or corrects how they are read."""

from contextlib import suppress
from functools import partial
from typing import cast
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from apps.accounts.http import Request
from apps.accounts.models import Role, User
from apps.chain.pages.housekeeping.forms import NewTablePeopleForm
from apps.chain.pages.sources.delivery_forms import NewTableForm
from apps.chain.pages.sources.next_delivery import NextDelivery
from apps.chain.pages.sources.upload_forms import ReadOptionsForm
from apps.chain.services import delivering, holds, tables
from apps.chain.set_members import unconfirmed_outside_sets
from apps.core.forms import refusals_on
from apps.jobs.models import Job
from apps.sources import deliveries
from apps.sources.models import Connection, Delivery, Upload
from apps.sources.previews import MaskedPreview, masked_preview
from apps.sources.read_choices import set_first_options
from apps.sources.readings import file_and_options, reading_of
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.editing import refresh_tables
from apps.workflow.state import TableState, table_or_404
from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.readers.inputs import ReadOptions

_HEADERS_COMPARED = 4  # each takes a preview


def add(request: Request, table_id: str | None = None) -> HttpResponse:
    """Offers each kind of source, for a new table or in place of a table's present one."""
    request.user.require(Role.ANALYST, to="add a table")
    table = table_or_404(table_id) if table_id else None
    form = forms.Form(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            files = cast(list[ReceivedFile], request.FILES.getlist("files"))
            delivery = deliveries.receive(files, actor=request.user, meant_for=table)
            set_first_options(delivery, ReadOptions(), actor=request.user)
            deliveries.set_choices(delivery, {"mode": delivering.likely_mode(delivery)}, actor=request.user)
            url = delivery.get_absolute_url()
            return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
    context = {
        "form": form,
        "table": table,
        **offered_sources(request.user),
        "waiting": unconfirmed_outside_sets(request.user),
    }
    return render(request, "chain/sources/add.html", context)


def offered_sources(person: User) -> dict[str, object]:
    return {
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "limit": limits.FILE_BYTES.value,
        "connections": Connection.objects.open_to(person),
        "is_admin": person.holds(Role.ADMIN),
    }


def preview(request: Request, delivery_id: UUID, position: int = 0) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=delivery_id, uploaded_by=request.user)
    if delivery.confirmed_at:  # the Back button, or a second click
        return redirect(delivery.meant_for or "home")
    upload = get_object_or_404(delivery.uploads, position=position)
    options_form = ReadOptionsForm(request.POST if request.method == "POST" else None)
    confirm_form, state = _confirm_form(request, delivery), delivery.meant_for and TableState(delivery.meant_for)
    if options_form.is_valid():
        is_as_shown = NextDelivery(state, delivery).save(request) if state else True
        save_options(request, upload, options_form.options)
        if confirm_form.is_valid() and not is_as_shown:
            messages.warning(request, "You changed what the delivery does. Check its effect, then confirm.")
        elif confirm_form.is_valid() and was_previewed(request, options_form.options):
            with refusals_on(confirm_form):
                return redirect("table", _confirm(request, delivery, confirm_form).table_id)
    context = {"confirm_form": confirm_form, "refused": options_form, **preview_context(upload)}
    first_rows = cast(MaskedPreview | None, context["first_rows"])
    context["limit"] = NewTablePeopleForm(request.POST or None)
    context["next"] = NextDelivery(state, delivery, first_rows.profile if first_rows else None) if state else None
    context["may_be_a_set"] = not delivery.meant_for and _headers_differ(delivery)
    return render(request, "chain/sources/preview.html", context)


@require_POST
def discard(request: Request, delivery_id: UUID) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=delivery_id, uploaded_by=request.user)
    deliveries.discard(delivery, actor=request.user)
    refresh_tables([delivery.meant_for_id] if delivery.meant_for_id else [])
    messages.success(request, "The upload is deleted.")
    return redirect("sources:table", delivery.meant_for_id) if delivery.meant_for_id else redirect("sources:add")


def save_options(request: Request, upload: Upload, options: ReadOptions) -> None:
    if options.sheet != upload.read_options.get("sheet"):
        options = options.with_lines_of(ReadOptions())
    deliveries.set_read_options(upload, options, actor=request.user)
    if "for_all" in request.POST:
        for other in upload.delivery.uploads.exclude(pk=upload.pk):
            own = ReadOptions.model_validate(other.read_options)
            deliveries.set_read_options(other, options.with_lines_of(own), actor=request.user)
        messages.success(request, "Every file is now read in this way.")


def was_previewed(request: Request, options: ReadOptions) -> bool:
    """Whether the page previewed these options. If not, warns the user, who must see them before confirming."""
    if request.POST.get("shown") == _options_fingerprint(options):
        return True
    messages.warning(request, "You changed how the file is read. Check the new preview, then confirm.")
    return False


def _options_fingerprint(options: ReadOptions) -> str:
    chosen = options.model_dump(exclude={"set_aside_ragged"})  # a preview omits ragged rows anyway
    # As the form would send them: a box that is not ticked is no choice.
    chosen = {name: value for name, value in chosen.items() if value is not False and value is not None}
    return fingerprint(chosen | {"fill_down": sorted(options.fill_down or ())})


def _confirm(request: Request, delivery: Delivery, form: forms.Form) -> Job:
    if isinstance(form, NewTableForm):
        table_id, people = form.cleaned_data["table_id"], NewTablePeopleForm(request.POST).chosen()
        return tables.add_uploaded_table(delivery, table_id, added=form.added, people=people, actor=request.user)
    assert delivery.meant_for, "or the form would be a new table's"
    return NextDelivery(TableState(delivery.meant_for), delivery).confirm(request)


def _confirm_form(request: Request, delivery: Delivery) -> forms.Form:
    typed = request.POST if "confirm" in request.POST else None
    if delivery.meant_for:
        return forms.Form(typed)
    proposed = tables.free_table_id(tables.stem_of(delivery.uploads.earliest("position").name))
    return NewTableForm(typed, initial={"table_id": proposed} | request.POST.dict())


def _headers_differ(delivery: Delivery) -> bool:
    uploads, headers = list(delivery.uploads.all()[:_HEADERS_COMPARED]), set()
    for upload in uploads if len(uploads) > 1 else ():
        with suppress(InputError):  # the file's own preview says why
            headers.add(frozenset(reading_of(upload).header))
    return len(headers) > 1


def preview_context(upload: Upload) -> dict[str, object]:
    delivery, first_rows, problem = upload.delivery, None, ""
    _, options = file_and_options(upload)
    try:
        first_rows = masked_preview(upload, partial(holds.masked_in_preview, delivery.meant_for))
    except InputError as error:
        problem = str(error)
    return {
        "delivery": delivery,
        "uploads": list(delivery.uploads.all()),
        "upload": upload,
        "first_rows": first_rows,
        "problem": problem,
        "options_form": ReadOptionsForm.for_preview(options, first_rows.file if first_rows else None),
        "shown": _options_fingerprint(options),
    }
