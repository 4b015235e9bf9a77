"""A fixed cast of made-up people, and the steps that take a table through the gate, by the app's own actions."""

from django.test import Client

from apps.accounts.details import change_details
from apps.chain.services import answers, delivering, maps, review, tables
from apps.jobs import runner
from apps.jobs.models import Job, State
from apps.sources import deliveries
from apps.sources.read_choices import set_first_options
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.joint_review import JointSubmission
from apps.workflow.state import state_of
from seshat_engine.readers.inputs import ReadOptions
from tests import samples
from tests.apps.factories import PersonFactory


def run_jobs():
    """Does what a worker would, until nothing is queued. Real workers are tested in tests/browser."""
    while job := Job.objects.filter(state=State.QUEUED).first():
        runner.run(job.pk)


def client_of(person):
    client = Client()
    client.force_login(person)
    return client


def rename(person, full_name):
    change_details(person.pk, full_name=full_name, email=None, actor=person)
    person.refresh_from_db()
    run_jobs()


class Team:
    def __init__(self):
        self.ana = PersonFactory(username="ana", roles=["analyst"])
        self.gil = PersonFactory(username="gil", roles=["governance", "data_owner"])
        self.oli = PersonFactory(username="oli", roles=["governance"])
        self.dee = PersonFactory(username="dee", roles=["data_owner"])
        self.max = PersonFactory(username="max", roles=["analyst", "governance", "data_owner", "admin"])
        self.ada = PersonFactory(username="ada", roles=["admin"])

    def upload(self, content=None, table_id="sales"):
        """A profiled table from CSV bytes or a sample. Returns its id."""
        content = samples.shop_sales(300) if content is None else content
        file = ReceivedFile.of(f"{table_id}.csv", [content if isinstance(content, bytes) else content.csv_bytes()])
        job = tables.add_uploaded_table(deliveries.receive([file], actor=self.ana), table_id, actor=self.ana)
        file.close()
        run_jobs()
        job.refresh_from_db()
        assert job.state == State.DONE, job.error
        return table_id

    def deliver(self, table_id, content, mode="append", name="next.csv", **choices):
        """The table's next file, confirmed by its uploader and profiled. Returns the job."""
        file = ReceivedFile.of(name, [content.encode() if isinstance(content, str) else content])
        delivery = deliveries.receive([file], actor=self.ana, meant_for=state_of(table_id).table)
        file.close()
        set_first_options(delivery, ReadOptions(), actor=self.ana)
        job = delivering.confirm(table_id, delivery, delivering.DeliveryChoices(mode=mode, **choices), actor=self.ana)
        run_jobs()
        job.refresh_from_db()
        return job

    def edit(self, table_id, change=lambda source_map: None, actor=None):
        """Lets `change` alter a copy of the map, then decides every step as that says."""
        draft = state_of(table_id).draft
        source_map = draft.source_map.model_copy(deep=True)
        change(source_map)
        maps.replace_map(table_id, source_map.to_plain(), seen_revision=draft.revision.number, actor=actor or self.ana)
        run_jobs()

    def answer_all(self, table_id):
        for item in state_of(table_id).questions.open_items:
            owner = self.ana if item.owner == "analyst" else self.gil
            answers.answer(table_id, item.id, note="Checked.", subject=item.subject, actor=owner)
        run_jobs()

    def prepare(self, table_id):
        self.edit(table_id)
        self.answer_all(table_id)

    def submit(self, table_id, *reviewers):
        digest = state_of(table_id).digest
        review.submit(table_id, digest=digest, reviewers=reviewers or [self.gil], actor=self.ana)
        return digest

    def approve(self, table_id):
        """Takes the table from wherever it is to a cleared gate."""
        self.prepare(table_id)
        review.approve(table_id, digest=self.submit(table_id), comment="Read in full.", actor=self.gil)

    def submit_together(self, *table_ids, reviewers=()):
        digest = JointSubmission(table_ids).digest
        return review.submit_together(table_ids, digest=digest, reviewers=reviewers or [self.gil], actor=self.ana)

    def approve_together(self, *table_ids):
        """Takes these tables, and all that they look up, from wherever they are to cleared gates in one sitting."""
        for table_id, state in JointSubmission(table_ids).reached.items():
            if not state.is_cleared:
                self.prepare(table_id)
        sitting = self.submit_together(*table_ids)
        review.approve_together(sitting, digests=sitting.digests, comment="Read in full.", actor=self.gil)
