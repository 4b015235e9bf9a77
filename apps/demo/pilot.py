"""Seeds the change desk's pilot through the services that the pages use. The ordinary desk finds its defects."""

import json
from collections.abc import Callable
from typing import Any

from apps.accounts.models import User
from apps.builds.services import rehearsals
from apps.chain.services import delivering, maps, review, tables
from apps.chain.services.answers import answer
from apps.changes.desk import Desk
from apps.changes.people import name_of
from apps.changes.services import answering, contracts, signing
from apps.changes.services.editing import edit_desk
from apps.changes.topics import TOPICS
from apps.dashboards.layout import Card, Layout
from apps.dashboards.services import dashboards
from apps.metrics.services import editing
from apps.metrics.services.definitions import DefinitionDetails, define_metric
from apps.sources import deliveries
from apps.sources.models import Delivery, Table
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from seshat_engine.changes.validation import REHEARSAL
from seshat_engine.maps.document import SourceMap
from seshat_engine.pilot import answers, data
from seshat_engine.pilot.maps import TABLE, earlier_map, later_map
from seshat_engine.record import Record
from seshat_engine.samples.sample import Sample

_AGELESS_DAYS = 36500  # the generated orders end in March 2026, whenever the demo is started
_OWN_DIMENSIONS = {"dim_customer": "dim_buyer", "dim_date": "dim_order_date"}  # other tables have the usual names


class Pilot:
    def __init__(self, analyst: User, governance: User, data_owner: User, wait: Callable[[], None]) -> None:
        self._ana, self._gil, self._dee, self._wait = analyst, governance, data_owner, wait
        cast = {answers.ANALYST: analyst, answers.OPERATOR: analyst, answers.STEWARD: governance}
        cast |= {answers.OWNER: data_owner, answers.APPROVER: data_owner}
        self._names = {name: name_of(person) for name, person in cast.items()} | _OWN_DIMENSIONS

    def seed(self) -> None:
        """Returns without waiting for its last jobs, which the workers finish."""
        if Table.objects.filter(pk=TABLE).exists():
            return
        tables.add_uploaded_table(self._delivered(data.earlier_orders()), TABLE, actor=self._ana)
        self._set_defaults()
        self._approve(earlier_map())
        with edit_desk(TABLE) as desk:
            first = {"owner": self._names[answers.OWNER], "version": "1.1"}
            contracts.edit(desk, first, seen=contracts.current(desk).hash, actor=self._ana)
        delivering.confirm(TABLE, self._delivered(data.later_orders()), actor=self._ana)
        self._approve(later_map())
        self._publish_revenue()
        with edit_desk(TABLE) as desk:
            contracts.draft_again(desk, seen=contracts.current(desk).hash, actor=self._ana)
            self._answer(desk)
        with edit_desk(TABLE) as desk:
            self._sign(desk)
        rehearsals.rehearse(TABLE, actor=self._ana)

    def _delivered(self, sample: Sample) -> Delivery:
        with ReceivedFile.of(f"{TABLE}.csv", [sample.csv_bytes()]) as file:
            return deliveries.receive([file], actor=self._ana)

    def _approve(self, source_map: SourceMap) -> None:
        self._wait()
        revision = state_of(TABLE).draft.revision.number
        maps.replace_map(TABLE, self._renamed(source_map.to_plain()), seen_revision=revision, actor=self._ana)
        for item in state_of(TABLE).questions.open_items:
            owner = next(person for person in (self._ana, self._gil, self._dee) if person.holds(item.owner))
            answer(TABLE, item.id, note="All of it is made up.", subject=item.subject, actor=owner)
        self._wait()
        digest = state_of(TABLE).digest
        review.submit(TABLE, digest=digest, reviewers=[self._gil], actor=self._ana)
        review.approve(TABLE, digest=digest, comment=f"For the pilot {answers.NAME}.", actor=self._gil)

    def _publish_revenue(self) -> None:
        [use], [board] = answers.METRICS, answers.DASHBOARDS
        metric = define_metric(TABLE, use.formula, DefinitionDetails(use.name, self._dee), actor=self._ana)
        with editing.edit_metrics(TABLE) as metrics:
            layout = Layout(name=board.name, cards=[Card(kind="trend", metric=metric.key)])
            dashboard = dashboards.create(metrics, layout, actor=self._ana)
            dashboards.publish(metrics, dashboard, seen=dashboard.draft.fingerprint, actor=self._ana)

    def _set_defaults(self) -> None:
        terms = answers.DEFAULTS.terms.model_copy(update={"freshness_days": _AGELESS_DAYS})
        candidate = answers.DEFAULTS.candidate.model_copy(update={"repository": ""})  # the other tables have their own
        for slug, value in answers.DEFAULTS.model_copy(update={"terms": terms, "candidate": candidate}):
            if slug in TOPICS:
                self._save(None, slug, value)

    def _answer(self, desk: Desk) -> None:
        self._save(desk, "candidate", answers.CANDIDATE.filled_from(answers.DEFAULTS.candidate))
        self._save(desk, "request", answers.REQUEST)
        self._save(desk, "consumers", answers.consumers())
        self._save(desk, "pasted", answers.queries())
        self._save(desk, "totals", data.control_totals())

    def _sign(self, desk: Desk) -> None:
        contracts.sign(desk, seen=contracts.current(desk).hash, actor=self._dee)
        for consumer in desk.answers.consumers:
            signing.acknowledge(desk, consumer.name, seen=desk.digest + consumer.hash, actor=self._dee)
        if usage := desk.facts.usage:
            signing.approve_usage(desk, seen=usage.hash, actor=self._ana)
        signing.approve_test(desk, REHEARSAL, [], seen=desk.build.snapshot.fingerprint, actor=self._gil)
        for person in (self._ana, self._gil, self._dee):
            for subject in signing.subjects_of(desk, person):
                typed = {"subject": subject, "verdict": "no_objection", "reference": "Made up"}
                signing.review(desk, typed, seen=desk.digest, actor=person)

    def _save(self, desk: Desk | None, slug: str, value: Any) -> None:
        records: list[Record] = value if isinstance(value, list) else [value]
        entries = [self._renamed(record.to_plain()) for record in records]
        topic = TOPICS[slug]
        seen = answering.version_token(desk, topic, answering.single_key(desk, topic))
        answering.save(desk, topic, entries, seen=seen, actor=self._gil)

    def _renamed(self, plain: object) -> Any:
        text = json.dumps(plain)
        for theirs, ours in self._names.items():
            text = text.replace(theirs, ours)
        return json.loads(text)
