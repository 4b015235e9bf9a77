"""Files that are uploaded together, of which each becomes a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import Truncator

from apps.accounts.models import Role, User
from apps.chain.services import delivering, tables
from apps.chain.services.delivering import DeliveryChoices
from apps.core.errors import Invalid, Refused
from apps.sets.models import MAX_NAME_LENGTH, TableSet, WaitingFile
from apps.sets.services import members
from apps.sets.services.editing import edit_set
from apps.sources import deliveries
from apps.sources.models import Delivery, Mode, Table
from apps.sources.read_choices import set_first_options
from apps.sources.readings import reading_of
from apps.sources.upload_handler import ReceivedFile
from seshat_engine.errors import InputError
from seshat_engine.maps.naming import table_slug
from seshat_engine.plurals import join_names
from seshat_engine.readers.inputs import ReadOptions


@dataclass(frozen=True)
class FileChoice:
    table_id: str
    is_new: bool = True  # otherwise the file is that table's new data
    mode: Mode = Mode.REPLACE


def name_after(file_names: Sequence[str]) -> str:
    return Truncator(join_names(map(tables.stem_of, file_names), limit=3)).chars(MAX_NAME_LENGTH) or "Files"


def waiting_for(person: User, table_set: TableSet) -> QuerySet[WaitingFile]:
    """Only its uploader sees a file, until it is confirmed."""
    waiting = table_set.waiting_files.filter(delivery__in=deliveries.unconfirmed_by(person))
    return waiting.select_related("delivery__meant_for").prefetch_related("delivery__uploads")


def receive(set_id: int, files: Sequence[ReceivedFile], *, actor: User) -> list[str]:
    """Keeps every file that arrived whole, and says what is wrong with each of the others."""
    actor.require(Role.ANALYST, to="upload files")
    problems = []
    with edit_set(set_id) as table_set:
        for file in files:
            try:
                delivery = deliveries.receive([file], actor=actor, meant_for=_member_named(table_set, file.name))
            except (Invalid, InputError) as problem:
                problems.append(str(problem))
            else:
                set_first_options(delivery, ReadOptions(), actor=actor)
                table_set.waiting_files.create(delivery=delivery)
    if problems and len(problems) == len(files):
        raise Invalid(" ".join(dict.fromkeys(problems)))
    return list(dict.fromkeys(problems))


@transaction.atomic
def split(delivery: Delivery, *, actor: User) -> TableSet:
    """Makes a set of files that were uploaded as one table."""
    table_set = members.make_set(name_after([one.name for one in delivery.uploads.all()]), actor=actor)
    for part in deliveries.split(delivery, actor=actor):
        table_set.waiting_files.create(delivery=part)
    return table_set


def confirm(
    set_id: int, choices: Mapping[WaitingFile, FileChoice], *, people: Collection[User] = (), actor: User
) -> dict[WaitingFile, str]:
    """Confirms how each file is read, and has it profiled. One that is refused goes on waiting; its cause is given.

    The new tables are limited to `people`, if there are any.
    """
    actor.require(Role.ANALYST, to="say how a file is read")
    # New tables join at once, so that the search waits for them all. A table that exists has a transaction to itself,
    # because its lock must come before the audit log's.
    new = {file: choice for file, choice in choices.items() if choice.is_new}
    problems = {}
    for batch in (new, *({file: choice} for file, choice in choices.items() if not choice.is_new)):
        with edit_set(set_id):
            for file, choice in batch.items():
                try:
                    _make_table(file, choice, people, actor)
                except (Refused, InputError) as problem:
                    problems[file] = str(problem)
            members.add_tables(set_id, [batch[file].table_id for file in batch if file not in problems], actor=actor)
    return problems


@transaction.atomic
def _make_table(file: WaitingFile, choice: FileChoice, people: Collection[User], actor: User) -> None:
    delivery = Delivery.objects.filter(pk=file.delivery_id).first()
    if delivery is None:
        raise Invalid("This file was discarded. Upload it again.")
    if choice.is_new:
        tables.add_uploaded_table(delivery, choice.table_id, people=people, actor=actor)
    else:
        table = Table.objects.open_to(actor).filter(pk=choice.table_id).first()
        if table is None:
            raise Invalid(f"There is no table {choice.table_id} that is open to you. Add the file as a new table.")
        reading_of(delivery.uploads.get())  # before the table's earlier files can sway what the person has checked
        delivery.meant_for = table
        delivering.confirm(table.pk, delivery, DeliveryChoices(mode=choice.mode), actor=actor)
    WaitingFile.objects.filter(pk=file.pk).delete()


def _member_named(table_set: TableSet, file_name: str) -> Table | None:
    """The table of which this is likely the next file."""
    same_name = Q(delivery__uploads__name=file_name) | Q(pk=table_slug(tables.stem_of(file_name)))
    return table_set.tables.filter(same_name, archived_at=None).exclude(delivery=None).last()
