from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from apps.mapping.models import Decision, Revision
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
            yield revision.source_map

    @cached_property
    def subjects(self) -> list[DecisionSubject]:
        return list(_subjects(self.mapped.counts_json, self.revision.document))

    @cached_property
    def decisions(self) -> dict[tuple[int, str], Decision]:
        """The decisions that still apply to the current map, by step and subject."""
        return self.decisions_on(self._decision_ids)

    def decisions_on(self, subjects: Iterable[tuple[int, str]]) -> dict[tuple[int, str], Decision]:
        """Some of `decisions`. A wide table has thousands, and loading them all would slow each of its pages."""
        ids = [self._decision_ids[subject] for subject in subjects if subject in self._decision_ids]
        made = Decision.objects.filter(pk__in=ids).prefetch_related("decided_by")
        return {(one.step, one.subject): one for one in made}

    @cached_property
    def _decision_ids(self) -> dict[tuple[int, str], int]:
        current = {(subject.step, subject.name): subject.fingerprint for subject in self.subjects}
        made = self.table.decisions.filter(fingerprint__in=set(current.values()))
        return {
            (step, name): pk
            for pk, step, name, fingerprint in made.values_list("pk", "step", "subject", "fingerprint")
            if current.get((step, name)) == fingerprint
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
