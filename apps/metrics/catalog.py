"""A table's metrics, measures and segments: their current versions, and the changes proposed."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from apps.accounts.models import Role, User
from apps.core.errors import Invalid
from apps.metrics.models import DefinitionVerdict, Version
from apps.sources.models import Table
from seshat_engine.metrics.definitions import Clause, Measure, MeasureTerm, Metric, MetricFormula, Segment

OWNING_ROLES = (Role.ANALYST, Role.DATA_OWNER, Role.GOVERNANCE)


@dataclass(frozen=True)
class Catalog:
    table: Table
    assumed: Version | None = None  # a proposal, taken as if it were confirmed

    @cached_property
    def history(self) -> list[Version]:
        versions = Version.objects.filter(definition__table=self.table).prefetch_related("consents")
        return list(versions.select_related("definition", "owner", "author", "verdict__given_by"))

    @cached_property
    def latest(self) -> dict[str, Version]:
        """The latest confirmed version of each definition by id, including retired ones."""
        confirmed = [one for one in self.history if one.status == DefinitionVerdict.Kind.CONFIRMED]
        return {one.key: one for one in (*confirmed, self.assumed) if one}

    @cached_property
    def current(self) -> dict[str, Version]:
        return {key: one for key, one in self.latest.items() if not one.is_retired}

    @property
    def proposals(self) -> dict[str, Version]:
        return {one.key: one for one in self.history if one.status == "proposed"}

    @property
    def metrics(self) -> list[Version]:
        return self.of_kind("metric")

    @property
    def measures(self) -> list[Version]:
        return self.of_kind("measure")

    @property
    def segments(self) -> list[Version]:
        return self.of_kind("segment")

    @cached_property
    def possible_owners(self) -> QuerySet[User]:
        return self.table.readers.filter(roles__overlap=OWNING_ROLES)

    def may_act_for(self, owner: User, person: User) -> bool:
        """A data owner stands in for an owner who has left, or to whom the table has been closed."""
        return person == owner if owner in self.possible_owners else person.holds(Role.DATA_OWNER)

    def needs_stand_in(self, owner: User, proposal: Version) -> bool:
        """Nobody confirms their own change, so a data owner also stands in for an owner who proposed it."""
        return owner == proposal.author or owner not in self.possible_owners

    def may_confirm_for(self, owner: User, person: User, proposal: Version) -> bool:
        if person == proposal.author:
            return False
        return person.holds(Role.DATA_OWNER) if self.needs_stand_in(owner, proposal) else person == owner

    def waits_for(self, proposal: Version) -> list[str]:
        """Who has yet to confirm, in words."""
        return [
            f"a data owner in place of {owner}" if self.needs_stand_in(owner, proposal) else str(owner)
            for owner in self.awaited(proposal)
        ]

    def of_kind(self, kind: str) -> list[Version]:
        return [one for one in self.current.values() if one.kind == kind]

    def dependents(self, key: str) -> list[Version]:
        """The definitions that use this one, directly or indirectly."""
        direct = {one.key for one in self.current.values() if key in one.body.uses}
        return [one for one in self.current.values() if one.key in direct or direct.intersection(one.body.uses)]

    def awaited(self, proposal: Version) -> list[User]:
        """Who has yet to confirm: its owner, and the owner of each metric whose value could move."""
        current = self.latest[proposal.key]
        moved = self.dependents(proposal.key) if proposal.body != current.body else []
        owners = dict.fromkeys([current.owner, *(one.owner for one in moved if one.kind == "metric")])
        agreed = {consent.owner_id for consent in proposal.consents.all()}
        # If the last owner awaited has since handed over their metric, someone must still give the final yes.
        return [owner for owner in owners if owner.pk not in agreed] or [current.owner]

    def formula(self, metric_id: str) -> MetricFormula:
        metric = self._in_use(metric_id, "metric").body
        assert isinstance(metric, Metric)
        return self.formula_of(metric)

    def metric_with(self, formula: MetricFormula) -> Version | None:
        return next((one for one in self.metrics if self.formula(one.key) == formula), None)

    def formula_of(self, metric: Metric) -> MetricFormula:
        return MetricFormula(
            top=self._term(metric.measure),
            bottom=self._term(metric.per) if metric.per else None,
            where=self.clauses(metric.segment),
            time_column=metric.time_column,
            is_percent=metric.is_percent,
        )

    def terms_of(self, version: Version) -> list[MeasureTerm]:
        """What a measure or a metric aggregates, without the segments."""
        bodies = [version.body, *(self.latest[key].body for key in version.body.uses)]
        return [
            MeasureTerm(aggregation=one.aggregation, column=one.column) for one in bodies if isinstance(one, Measure)
        ]

    def term_of(self, measure: Measure) -> MeasureTerm:
        where = self.clauses(measure.segment)
        return MeasureTerm(
            aggregation=measure.aggregation, column=measure.column, where=where, flip_sign=measure.flip_sign
        )

    def clauses(self, segment_id: str | None) -> list[Clause]:
        segment = self._in_use(segment_id, "segment").body if segment_id else None
        return segment.where if isinstance(segment, Segment) else []

    def _term(self, measure_id: str) -> MeasureTerm:
        measure = self._in_use(measure_id, "measure").body
        assert isinstance(measure, Measure)
        return self.term_of(measure)

    def _in_use(self, key: str, kind: str) -> Version:
        found = self.current.get(key)
        if found is None or found.kind != kind:
            raise Invalid(f"{self.table} has no such {kind}, or it was retired. Choose another.")
        return found
