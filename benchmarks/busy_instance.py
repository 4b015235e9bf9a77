"""Fills an instance with made-up work: a few tables are taken through the real actions, and the rest are copies."""

import time
import uuid
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

from django.db import connection, models, transaction

from apps.accounts.models import User
from apps.audit.models import Event
from apps.chain.services import answers, maps, review, tables
from apps.jobs import runner
from apps.jobs.models import Job, State
from apps.mapping.models import Decision, DryRun, Revision
from apps.profiling.models import ProfileRun
from apps.questions.models import Answer, Question
from apps.reviews.models import Approval, Assignment, Submission
from apps.sources import deliveries
from apps.sources.models import Delivery, KnownColumn, Snapshot, Table, Upload
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.models import InboxItem, Stage, TableStatus
from apps.workflow.state import state_of
from seshat_engine.maps.steps.step import DecisionSubject
from tests import samples

_ORIGINALS = {
    "till": (samples.till_lines, Stage.QUESTIONS),
    "web": (samples.web_invoices, Stage.MAPPING),
    "office": (samples.office_orders, Stage.REVIEW),
    "clean": (samples.clean_sales, Stage.APPROVED),
    "shop": (samples.shop_sales, Stage.APPROVED),
}
# What makes up a table, each after all that it points at, and how to find it from the table's id.
_PARTS: dict[type[models.Model], str] = {
    Delivery: "table",
    Upload: "delivery__table",
    Table: "pk",
    **dict.fromkeys((KnownColumn, Snapshot, ProfileRun, Revision, Decision, DryRun, Question), "table"),
    Answer: "question__table",
    Submission: "table",
    **dict.fromkeys((Assignment, Approval), "submission__table"),
    **dict.fromkeys((TableStatus, InboxItem), "table"),
    Job: "table_id",
}


def add_people(analysts: int, reviewers: int) -> tuple[list[User], list[User]]:
    def add(kind: str, count: int, *roles: str) -> list[User]:
        return [
            User.objects.create(username=f"{kind}{n}", full_name=f"Made-up {kind} {n}", roles=list(roles))
            for n in range(count)
        ]

    return add("analyst", analysts, "analyst"), add("reviewer", reviewers, "governance", "data_owner")


def upload(table_id: str, sample: samples.Sample, analyst: User) -> Job:
    file = ReceivedFile.of(f"{table_id}.csv", [sample.csv_bytes()])
    job = tables.add_uploaded_table(deliveries.receive([file], actor=analyst), table_id, actor=analyst)
    file.close()
    return job


def fill(table_count: int, decision_count: int, analyst: User, reviewer: User) -> None:
    for table_id, (sample, stage) in _ORIGINALS.items():
        upload(table_id, sample(), analyst)
        _finish_jobs()
        _decide(table_id, -(-decision_count // table_count), analyst)
        if stage in (Stage.REVIEW, Stage.APPROVED):
            _submit(table_id, analyst, reviewer)
        if stage == Stage.APPROVED:
            review.approve(table_id, digest=state_of(table_id).digest, comment="Read in full.", actor=reviewer)
        _finish_jobs()
    copies = list(enumerate(islice(cycle(_ORIGINALS), max(table_count - len(_ORIGINALS), 0)), 1))
    for original in _ORIGINALS:
        _copy(original, [number for number, of in copies if of == original])
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # as autovacuum would have, long before an instance grew to this size


def _finish_jobs() -> None:
    while job := Job.objects.unfinished().first():
        runner.run(str(job.pk))  # does nothing if a worker has it
        time.sleep(0.05)
    if failed := Job.objects.filter(state=State.FAILED).first():
        raise SystemExit(f"{failed} of {failed.table_id} failed: {failed.error}")


def _decide(table_id: str, count: int, analyst: User) -> None:
    """Accepts every recommendation, then goes over the columns again with reasons until there are enough decisions."""
    draft = state_of(table_id).draft
    draft = maps.replace_map(table_id, draft.source_map.to_plain(), seen_revision=1, actor=analyst)
    while (made := draft.table.decisions.count()) < count:
        chosen: list[DecisionSubject] = draft.subjects[: count - made]
        maps.edit_map(
            table_id,
            lambda _, source_map: source_map,
            seen_revision=draft.revision.number,
            summary="",
            decides=chosen.__contains__,
            reason=f"Checked against the till's manual, page {made}.",
            actor=analyst,
        )
    _finish_jobs()


def _submit(table_id: str, analyst: User, reviewer: User) -> None:
    for item in state_of(table_id).questions.open_items:
        owner = analyst if item.owner == "analyst" else reviewer
        answers.answer(table_id, item.id, note="Checked.", subject=item.subject, actor=owner)
    _finish_jobs()
    review.submit(table_id, digest=state_of(table_id).digest, reviewers=[reviewer], actor=analyst)


@transaction.atomic
def _copy(original: str, numbers: list[int]) -> None:
    names = {number: f"{original}_{number}" for number in numbers}
    keys: dict[tuple[object, object, int], object] = {(Table, original, n): name for n, name in names.items()}
    for model, path in _PARTS.items():
        rows = list(model._default_manager.filter(**{path: original}))
        made = [(row, n, model(**dict(_fields(row, original, n, keys)))) for n in numbers for row in rows]
        model._default_manager.bulk_create([copy for _, _, copy in made], batch_size=2000)
        for row, number, copy in made:
            keys[model, row.pk, number] = copy.pk
            if isinstance(row, Upload | Snapshot) and isinstance(copy, Upload | Snapshot):
                copy.path.hardlink_to(row.path)
    Event.objects.bulk_create(_events(original, list(names.values())), batch_size=2000)


def _fields(row: models.Model, original: str, number: int, keys: dict[Any, object]) -> Iterator[tuple[str, object]]:
    name = f"{original}_{number}"
    for field in row._meta.concrete_fields:
        value = getattr(row, field.attname)
        if field.is_relation:
            value = keys.get((field.related_model, value, number), value)
        elif field.name == "table_id" or (field.primary_key and isinstance(row, Table)):
            value = name
        elif field.primary_key:
            value = uuid.uuid4() if isinstance(value, uuid.UUID) else None
        elif field.name in ("url", "next_url"):
            value = value.replace(f"/{original}/", f"/{name}/")
        elif field.name in ("counts_json", "document"):
            value += " " * number  # the same JSON in another text, so that no cache serves one copy from another
        yield field.attname, value


def _events(original: str, names: list[str]) -> Iterator[Event]:
    logged = Event.objects.filter(subject=f"table:{original}").values("action", "actor", "details")
    previous = Event.objects.latest("pk").hash
    for name in names:
        for fields in logged:
            event = Event(**fields, subject=f"table:{name}", previous_hash=previous)
            previous = event.hash = event.computed_hash()
            yield event
