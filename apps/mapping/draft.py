from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from apps.mapping.models import CarriedDecision, Decision, Revision
from apps.mapping.renames import Steps, as_named_in, name_in, rename_steps
from apps.profiling.models import ProfileRun, StoredProfile
from apps.profiling.unpivoted import profile_under
from apps.sources.models import Table
from seshat_engine.maps import chain
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.profile.model import Profile

_REMEMBERED_REVISIONS = 50  # each is parsed, which takes a while for a wide table


@dataclass(frozen=True)
class Draft:
    """A table's current map, the profile that it is judged against, and how much of it people have decided."""

    table: Table
    run: ProfileRun
    revision: Revision
    measured: StoredProfile | None = None  # to judge the map against instead of the run's profile

    @classmethod
    def of(cls, table: Table) -> "Draft | None":
        """None until the table has its first profile."""
        # The revision is read first: it is stored with its profile, so one never turns up without the other.
        revision = table.revisions.last()
        if revision is None:
            return None
        run = table.profile_runs.select_related("snapshot").latest("pk")
        run.counts = _counts(run.counts_json)
        return cls(table, run, revision)

    @property
    def source_map(self) -> SourceMap:
        return self.revision.source_map

    @cached_property
    def mapped(self) -> StoredProfile:
        """The profile of the rows that the map is about: the run's own, unless the map unpivots."""
        if self.measured:
            return self.measured
        stored = profile_under(self.run, self.source_map.unpivot)
        stored.counts = self.run.counts if stored is self.run else _counts(stored.counts_json)
        return stored

    @property
    def counts(self) -> Profile:
        return self.mapped.counts

    def counts_under(self, source_map: SourceMap) -> Profile:
        """What `counts` would be if this were the map."""
        return profile_under(self.run, source_map.unpivot).counts

    def earlier_maps(self) -> Iterator[SourceMap]:
        """The maps of the last revisions before this one, the latest first."""
        earlier = self.table.revisions.filter(number__lt=self.revision.number).reverse()[:_REMEMBERED_REVISIONS]
        for revision in earlier.iterator(chunk_size=5):
            yield self.with_current_names(revision).source_map

    def with_current_names(self, earlier: Revision) -> Revision:
        """An earlier revision, with the source columns that were renamed since under their names of today."""
        return as_named_in(earlier, self.revision, self.rename_steps)

    @cached_property
    def rename_steps(self) -> Steps:
        return rename_steps(self.table.pk)

    @cached_property
    def subjects(self) -> list[DecisionSubject]:
        return list(_subjects(self.mapped.counts_json, self.revision.document))

    @cached_property
    def decisions(self) -> dict[tuple[int, str], Decision]:
        """The decisions that still apply to the current map, by step and subject."""
        return self.decisions_on(self._decision_ids)

    def decisions_on(self, subjects: Iterable[tuple[int, str]]) -> dict[tuple[int, str], Decision]:
        """Some of `decisions`. A wide table has thousands, and loading them all would slow each of its pages."""
        ids = {self._decision_ids[subject]: subject for subject in subjects if subject in self._decision_ids}
        made = Decision.objects.filter(pk__in=ids).prefetch_related("decided_by")
        return {ids[one.pk]: one for one in made}

    @cached_property
    def carriers(self) -> dict[int, Revision]:
        """By a decision's id: the rename that carried it, for those that apply and were made under other names."""
        if not self.rename_steps:
            return {}
        current = {(pk, key[1], self._fingerprints[key]) for key, pk in self._decision_ids.items()}
        carried = CarriedDecision.objects.filter(decision__table=self.table).select_related("revision__author")
        found = carried.defer("revision__document")
        return {
            one.decision_id: one.revision for one in found if (one.decision_id, one.subject, one.fingerprint) in current
        }

    @cached_property
    def _fingerprints(self) -> dict[tuple[int, str], str]:
        return {(subject.step, subject.name): subject.fingerprint for subject in self.subjects}

    @cached_property
    def _decision_ids(self) -> dict[tuple[int, str], int]:
        valid = {(one.step, one.name, key) for one in self.subjects for key in (one.fingerprint, one.equivalent) if key}
        wanted = {key for _, _, key in valid}
        made = self.table.decisions.filter(fingerprint__in=wanted).order_by()
        carried = CarriedDecision.objects.filter(decision__table=self.table, fingerprint__in=wanted).order_by()
        found = made.values_list("pk", "step", "subject", "fingerprint", "revision__number").union(
            carried.values_list("decision", "decision__step", "subject", "fingerprint", "revision__number"), all=True
        )
        return {
            (step, name): pk
            for pk, step, name, fingerprint, number in sorted(found)
            # A column that is renamed leaves no decision behind for another that has its name later.
            if (step, name, fingerprint) in valid
            and name_in(self.revision.number, name, since=number, steps=self.rename_steps) == name
        }

    @cached_property
    def undecided(self) -> list[DecisionSubject]:
        return [subject for subject in self.subjects if (subject.step, subject.name) not in self._decision_ids]


# Every page of a table needs these two, and they are slow for a wide one. Both are immutable and hold no row's value.
@lru_cache(maxsize=8)
def _counts(counts_json: str) -> Profile:
    return Profile.model_validate_json(counts_json)


@lru_cache(maxsize=16)
def _subjects(counts_json: str, document: str) -> tuple[DecisionSubject, ...]:
    return tuple(chain.subjects(_counts(counts_json), SourceMap.model_validate_json(document)))
