"""Fills the demo through the services that the pages use, so every figure in it was measured by a worker."""

import time

from django.core.management import BaseCommand

from apps.accounts.models import Role, User
from apps.accounts.services import add_person
from apps.chain.services import answers, maps, review, tables
from apps.demo.pilot import Pilot
from apps.exports.services import exporting
from apps.exports.services.repositories import LOCAL, repository_named
from apps.jobs.models import Job
from apps.sets.services.members import make_set
from apps.sources import deliveries
from apps.sources.models import Table
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from seshat_engine.errors import InputError
from seshat_engine.samples.cafe import cafe_sales
from seshat_engine.samples.sample import Sample
from seshat_engine.samples.shop import shop_sales
from seshat_engine.samples.till import till_lines
from seshat_engine.samples.webshop import webshop

_COLLEAGUES = {
    "ana": ("Ana Example", [Role.ANALYST, Role.ADMIN]),
    "gil": ("Gil Example", [Role.GOVERNANCE]),
    "dee": ("Dee Example", [Role.DATA_OWNER]),
}
_WAIT_SECONDS = 180


class Command(BaseCommand):
    help = "Add the demo's made-up colleagues and tables, unless they are there."

    def handle(self, *args: object, **options: object) -> None:
        people = {name: _colleague(name) for name in _COLLEAGUES}
        ana, gil, dee = people.values()
        approved, in_review, unmapped = shop_sales(), till_lines(), cafe_sales()
        new = [
            sample for sample in (approved, in_review, unmapped) if not Table.objects.filter(pk=sample.name).exists()
        ]
        for sample in new:
            _upload(sample, sample.name, ana)
        if approved in new:
            digest = _map_and_submit(approved.name, ana, gil, dee)
            review.approve(approved.name, digest=digest, comment="The totals match the till report.", actor=dee)
            exporting.request_export(approved.name, repository_named(LOCAL), actor=ana)
        if in_review in new:
            _map_and_submit(in_review.name, ana, gil, dee)
        _wait_for_workers()
        Pilot(ana, gil, dee, _wait_for_workers).seed()
        _add_the_web_shop(ana)


def _colleague(username: str) -> User:
    full_name, roles = _COLLEAGUES[username]
    known = User.objects.filter(username=username).first()
    return known or add_person(username, full_name=full_name, roles=roles, password=None)


def _upload(sample: Sample, table_id: str, analyst: User) -> None:
    with ReceivedFile.of(f"{table_id}.csv", [sample.csv_bytes()]) as file:
        tables.add_uploaded_table(deliveries.receive([file], actor=analyst), table_id, actor=analyst)


def _add_the_web_shop(analyst: User) -> None:
    """Its question is left to the visitor. Nothing waits for its profiles, so the demo starts no later."""
    samples = {f"web_{sample.name}": sample for sample in webshop()}
    if not Table.objects.filter(pk__in=samples).exists():
        for table_id, sample in samples.items():
            _upload(sample, table_id, analyst)
        make_set("Web shop (made up)", list(samples), actor=analyst)


def _map_and_submit(table_id: str, analyst: User, governance: User, data_owner: User) -> str:
    _wait_for_workers()
    draft = state_of(table_id).draft
    maps.replace_map(table_id, draft.source_map.to_plain(), seen_revision=draft.revision.number, actor=analyst)
    for item in state_of(table_id).questions.open_items:
        owner = next(person for person in (analyst, governance, data_owner) if person.holds(item.owner))
        answers.answer(table_id, item.id, subject=item.subject, actor=owner)
    _wait_for_workers()
    digest = state_of(table_id).digest
    review.submit(table_id, digest=digest, reviewers=[data_owner], actor=analyst)
    return digest


def _wait_for_workers() -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while Job.objects.unfinished().exists():
        if time.monotonic() > deadline:
            raise InputError("The workers did not finish the demo's tables. See their logs in the demo's run folder.")
        time.sleep(0.2)
