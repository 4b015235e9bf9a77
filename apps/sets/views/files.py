"""One page on which the uploader confirms how all the files are read, and each file's own preview."""

from dataclasses import dataclass
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.housekeeping.forms import NewTablePeopleForm
from apps.chain.pages.sources import uploads
from apps.chain.pages.sources.upload_forms import ReadOptionsForm
from apps.chain.services import delivering, tables
from apps.sets.models import TableSet, WaitingFile
from apps.sets.services import files
from apps.sets.views.page import set_or_404
from apps.sources import deliveries
from apps.sources.models import Delivery, Mode, Table, Upload
from apps.sources.readings import reading_of
from seshat_engine.errors import InputError
from seshat_engine.maps.naming import table_slug
from seshat_engine.plurals import counted
from seshat_engine.readers.files import FilePreview

_LONGEST_ID = 63


@dataclass
class _FileLine:
    file: WaitingFile
    upload: Upload
    new_id: str
    namesake: Table | None  # a table that is open to the person, and of which this could be the new data
    is_new: bool
    reading: FilePreview | None = None  # without its rows
    problem: str = ""  # keeps it from being confirmed

    @property
    def is_added(self) -> bool:
        return not self.is_new and delivering.likely_mode(self.file.delivery) == Mode.APPEND

    def read(self) -> None:
        try:
            found = self.reading = reading_of(self.upload)
        except InputError as problem:
            self.problem = str(problem)
            return
        if found.ragged_count and not found.options.set_aside_ragged:
            self.problem = (
                f"It has {counted(found.ragged_count)} with more fields than the header. "
                "Open its preview to set them aside, or fix the file and upload it again."
            )


def confirm_all(request: Request, set_id: int) -> HttpResponse:
    request.user.require(Role.ANALYST, to="say how a file is read")
    table_set = set_or_404(set_id)
    lines = _lines(request, table_set)
    if not lines:  # the Back button, or a second click
        return redirect(table_set)
    if request.method == "POST":
        return _confirm(request, table_set, lines)
    for line in lines:
        line.read()
        if (typed := request.GET.get(f"id-{line.file.pk}")) is not None:
            line.new_id = typed
    context = {
        "table_set": table_set,
        "lines": sorted(lines, key=lambda line: not line.problem),
        "limit": NewTablePeopleForm(initial={"people": request.GET.getlist("people")}),
        "ready": sum(not line.problem for line in lines),
    }
    return render(request, "sets/files.html", context)


def preview_one(request: Request, set_id: int, file_id: int) -> HttpResponse:
    file = _own_file(request, set_id, file_id)
    upload, form = file.delivery.uploads.get(), ReadOptionsForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        uploads.save_options(request, upload, form.options)
        is_done = "done" in request.POST and uploads.was_previewed(request, form.options)
        return redirect("sets:files", set_id) if is_done else redirect(request.path)
    context = {"table_set": file.table_set, "refused": form, **uploads.preview_context(upload)}
    return render(request, "sets/preview.html", context)


@require_POST
def discard(request: Request, set_id: int, file_id: int) -> HttpResponse:
    file = _own_file(request, set_id, file_id)
    name = str(file)
    deliveries.discard(file.delivery, actor=request.user)
    messages.success(request, f"{name} is deleted.")
    return redirect("sets:files", set_id)


@require_POST
def split(request: Request, delivery_id: UUID) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=delivery_id, uploaded_by=request.user)
    return redirect("sets:files", files.split(delivery, actor=request.user).pk)


def _own_file(request: Request, set_id: int, file_id: int) -> WaitingFile:
    return get_object_or_404(files.waiting_for(request.user, set_or_404(set_id)), pk=file_id)


def _lines(request: Request, table_set: TableSet) -> list[_FileLine]:
    lines: list[_FileLine] = []
    for file in files.waiting_for(request.user, table_set):
        [upload], member = file.delivery.uploads.all(), file.delivery.meant_for
        stem = tables.stem_of(upload.name)
        namesake = member or Table.objects.offered_to(request.user).filter(pk=table_slug(stem)).first()
        new_id = tables.free_table_id(stem, also_taken=[line.new_id for line in lines])
        # Of two files for one table, the second would silently replace the first.
        if any(line.namesake == namesake for line in lines):
            namesake = None
        lines.append(_FileLine(file, upload, new_id, namesake, is_new=not (member and namesake)))
    return lines


def _confirm(request: Request, table_set: TableSet, lines: list[_FileLine]) -> HttpResponse:
    """Only the files that the page offered have a field, so no other is confirmed unseen."""
    choices = {}
    for line in lines:
        if (typed := request.POST.get(f"id-{line.file.pk}")) is not None:
            used_for, is_added, _ = request.POST.get(f"use-{line.file.pk}", "").partition("+")
            is_new_data = line.namesake and used_for == line.namesake.pk
            table_id = line.namesake.pk if line.namesake and is_new_data else typed.strip()
            choices[line.file] = files.FileChoice(table_id, not is_new_data, Mode.APPEND if is_added else Mode.REPLACE)
    people = NewTablePeopleForm(request.POST).chosen()
    problems = files.confirm(table_set.pk, choices, people=people, actor=request.user)
    for file, problem in problems.items():
        messages.error(request, f"{file} still waits. {problem}")
    if not problems:
        return redirect(table_set)
    typed_ids = {f"id-{file.pk}": choices[file].table_id[:_LONGEST_ID] for file in problems if choices[file].is_new}
    query = {**typed_ids, "people": [person.pk for person in people]}
    return redirect(reverse("sets:files", args=[table_set.pk], query=query))
