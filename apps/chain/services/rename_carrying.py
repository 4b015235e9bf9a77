"""The part of a profile job that takes the map, decisions, answers and masks over to the names that were declared.

Evidence depends on a column's name as well as its rows. So the new rows are also profiled under the old names: what
people decided stands under the new names exactly where it would have stood had nothing been renamed.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from apps.audit import services as audit
from apps.chain.services import holds, renames
from apps.chain.services.column_moves import runs_with
from apps.mapping import services as mapping
from apps.mapping.draft import Draft
from apps.mapping.models import Origin, Revision
from apps.profiling.models import ProfileRun, UnpivotedProfile
from apps.profiling.services import counts_json
from apps.questions.models import Answer
from apps.questions.question_list import QuestionList
from apps.questions.services import carry_answers
from apps.sources import columns
from apps.sources.holdings import Holdings
from apps.sources.models import ColumnRename, Snapshot
from apps.sources.readings import rows_of
from apps.workflow.state import TableState
from seshat_engine.dryrun.unpivoted_profile import profile_unpivoted
from seshat_engine.maps.defaults import reword_deviations
from seshat_engine.maps.renaming import Names, composed, renamed_map, reversed_names, without_columns
from seshat_engine.maps.steps import personal
from seshat_engine.maps.unpivot.checks import can_run
from seshat_engine.profile.holds.search import with_holds
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.profile.model import SENSITIVE, Profile
from seshat_engine.profile.personal import is_new_reason
from seshat_engine.progress import Progress
from seshat_engine.renamed_rows import SomeParts, renamed_rows
from seshat_engine.snapshot import SnapshotFile, temporary_snapshot

_EARLIER = "Under its earlier name: "


@dataclass
class Carrying:
    """One for each profile. Its slow work is done by `find_holds`, which the job calls before it locks the table."""

    holdings: Holdings
    folded: Collection[tuple[str, str]]  # the renames that were declared when the snapshot was taken
    snapshot: Snapshot
    profile: Profile
    progress: Progress
    _profiles: dict[tuple[tuple[str, str], ...], Profile] = field(default_factory=dict)

    def find_holds(self, state: TableState) -> holds.FoundHolds:
        names = self.names
        found = holds.find(state, self.profile, self._rows, names)
        if not state.is_profiled:
            return found
        if added := holds.added_parts(state, self.holdings, self._rows):
            found = found.joined_by(holds.find_in_added_rows(state, added, names, self.progress))
        settled = {*names.values(), *self._restored(state)}
        found = found.without(settled)
        if names:
            self._under_old_names(names)
            with self._arrived_rows(names) as (profile, rows):
                found = self._with_doubts(found, state, names, profile, rows)
        return found

    def is_outdated(self, found: holds.FoundHolds, state: TableState) -> bool:
        """Whether a rename was undone while its columns were compared."""
        return found.is_outdated(state) or any(key != tuple(self.names.items()) for key in self._profiles)

    def carry_masks(self, state: TableState, found: holds.FoundHolds) -> None:
        """Before the profile is stored, so that it proposes as personal what it did under the old names."""
        table = state.table
        names, held = self.names, columns.held_reasons(table)
        for old, new in names.items():
            if new not in found.reasons:
                own = self.profile.by_name[new]
                is_plain = own.pii in SENSITIVE and old not in held and new not in held
                columns.carry_hold(table, old, new, "" if is_plain else self._reason(state, old, new))
        columns.forget_departures(table, names)

    def carry(self, before: TableState, run: ProfileRun, found: holds.FoundHolds) -> dict[str, str]:
        """Once the profile is stored. Returns the holds that drop a column: a renamed one only awaits a ruling."""
        names, waiting = self.names, self._waiting()
        if before.is_profiled and (mapped := _among(names, before.draft.source_map.source_names)):
            self._carry_map(before, run, mapped, waiting[-1])
        for rename in waiting:
            if self._last_name(rename, waiting) in self.profile.by_name and self._has_left(rename, waiting):
                ColumnRename.objects.filter(pk=rename.pk).update(is_carried=True)
            else:
                renames.drop(rename)
        return found.without(names.values()).reasons

    @cached_property
    def _rows(self) -> SnapshotFile:
        return self.snapshot.open()

    def _waiting(self) -> list[ColumnRename]:
        waiting = self.holdings.table.renames.filter(is_carried=False).select_related("declared_by")
        return [one for one in waiting if (one.old, one.new) in self.folded]

    @property
    def names(self) -> dict[str, str]:
        """The waiting renames that the data bears out. It is read each time, since one may be undone meanwhile."""
        present = self.profile.by_name
        names = composed({one.old: one.new} for one in self._waiting())
        return {old: new for old, new in names.items() if new in present and old not in present}

    def _last_name(self, rename: ColumnRename, waiting: Sequence[ColumnRename]) -> str:
        return composed({one.old: one.new} for one in waiting if one.pk > rename.pk).get(rename.new, rename.new)

    def _has_left(self, rename: ColumnRename, waiting: Sequence[ColumnRename]) -> bool:
        return rename.old not in self.profile.by_name or rename.old == self._last_name(rename, waiting)

    def _restored(self, state: TableState) -> set[str]:
        """The columns that an undo has just taken out of another. Their rows are the same, so they are no news."""
        run = state.draft.run
        if not (run.snapshot and self.snapshot.delivery_numbers):
            return set()
        if run.snapshot.delivery_numbers != self.snapshot.delivery_numbers:
            return set()
        undone = state.table.revisions.filter(origin=Origin.RENAME, created_at__gt=run.created_at)
        back = {name for names in undone.values_list("renamed", flat=True) for name in names.values()}
        return back - run.counts.by_name.keys()

    def _under_old_names(self, names: Names) -> Profile:
        if (key := tuple(names.items())) not in self._profiles:
            rows = renamed_rows(self._rows, reversed_names(names))
            self._profiles = {key: profile_snapshot(rows, progress=self.progress)}
        return self._profiles[key]

    @contextmanager
    def _arrived_rows(self, names: Names) -> Iterator[tuple[Profile, SnapshotFile]]:
        """The rows that came under the new names. Among years of others, a month of personal data would not show."""
        files = (rows_of(upload).info for upload in self.holdings.uploads)
        headers = [{one.name for one in info.columns} - {*part.absent_columns} for info in files for part in info.parts]
        places = [at for at, header in enumerate(headers) if not header.isdisjoint(names.values())]
        if len(places) in (0, len(headers)):
            yield self.profile, self._rows
            return
        with temporary_snapshot(SomeParts(self._rows, places), self.progress) as rows:
            yield profile_snapshot(rows, progress=self.progress), rows

    def _with_doubts(
        self, found: holds.FoundHolds, state: TableState, names: Names, profile: Profile, rows: SnapshotFile
    ) -> holds.FoundHolds:
        """Compares each renamed column with the last profile that had only its old name."""
        pasts = {old: runs_with(state.table, old, without=new).last() for old, new in names.items()}
        for past in {*pasts.values()}:
            compared = holds.find(state, profile, rows, names, past)
            for old, new in names.items():
                if pasts[old] == past:
                    found = found.taking(new, compared)
                    if reason := compared.reasons.get(new) or self._doubt(state, old, new, past):
                        own = self.profile.by_name[new]
                        cause = own.pii_reason if own.pii in SENSITIVE and own.pii_reason not in reason else ""
                        found = replace(found, reasons=found.reasons | {new: f"{cause} {reason}".strip()})
        return found

    def _doubt(self, state: TableState, old: str, new: str, past: ProfileRun | None) -> str:
        """Why a ruling on the old column would not cover the new one, where comparing their rows does not say."""
        table, own = state.table, self.profile.by_name[new]
        if old not in state.questions.sensitive:
            return ""
        if past is None:
            return "It was declared a rename of a masked column, and no profile has that one alone to compare it with."
        is_compared = past.counts.is_measured and own.distinct_values
        if not is_compared and own.pii in SENSITIVE and is_new_reason(past.counts.by_name[old], own):
            return own.pii_reason
        entry, proposed = state.draft.source_map.column(new), state.draft.run.counts.sensitive_columns
        rulings = Answer.objects.filter(question__table=table)
        if (entry and entry.is_flagged and new not in proposed) or rulings.filter(question__key=f"pii:{new}").exists():
            return "It was marked or ruled on as a column of its own before the rename was declared."
        if runs_with(table, new).filter(pk__lt=past.pk).exists():
            # A name that comes back is covered only by a ruling from the time when this column had it.
            left = table.renames.filter(old=new, is_carried=True).last()
            if not left or rulings.filter(question__key=f"pii:{old}", created_at__gt=left.created_at).exists():
                return "The table has had a column of this name before, which the ruling was not about."
        return ""

    def _reason(self, state: TableState, old: str, new: str) -> str:
        """It holds every earlier reason, so that none counts as new when a name comes back."""
        past, own = runs_with(state.table, old).last(), self.profile.by_name[new]
        was = past.counts.by_name[old] if past else None
        earlier = was.pii_reason if was and was.pii in SENSITIVE else "It was marked as personal."
        cause = own.pii_reason if own.pii in SENSITIVE and own.pii_reason not in earlier else ""
        return f"{cause} {_EARLIER}{earlier.replace(_EARLIER, '')}".strip()

    def _carry_map(self, state: TableState, run: ProfileRun, names: Names, last: ColumnRename) -> None:
        table, draft = state.table, Draft(state.table, run, state.draft.revision)
        before = self._as_if_not_renamed(draft, names)
        lookup_ids = [lookup.id for lookup in before.source_map.lookups]
        standing = [item for item in QuestionList(before, lambda: lookup_ids).items if item.last_word]
        renamed = renamed_map(before.source_map, names)
        reword_deviations(before.counts, before.source_map, renamed, names)
        summary = (
            "Declared that a source column was renamed." if len(names) == 1 else "Declared renamed source columns."
        )
        after = mapping.rename_sources(draft, renamed, names, summary=summary, author=last.declared_by)
        flagged = columns.sensitive_columns(table)
        newly_personal = [
            (personal.STEP.number, new) for old, new in names.items() if new in flagged and old not in flagged
        ]
        decisions = mapping.carry_decisions(before, after, besides=newly_personal)
        renames.follow_names(table, names)
        answers = carry_answers(standing, after)
        counts = {"columns": len(names), "decisions": decisions, "answers": answers}
        audit.record("rename.carried", actor=None, subject=table, revision=after.revision.number, **counts)

    def _as_if_not_renamed(self, draft: Draft, names: Names) -> Draft:
        """The map without the entries that it got for the new names, against the new rows under the old ones."""
        source_map, every = without_columns(draft.source_map, names.values()), self.names
        profile = with_holds(self._under_old_names(every), columns.held_reasons(draft.table))
        profile = Profile.model_validate_json(counts_json(profile))
        if source_map.unpivot and can_run(source_map.unpivot, profile.by_name):
            rows = renamed_rows(self._rows, reversed_names(every))
            profile = profile_unpivoted(rows, profile, source_map.unpivot, self.progress)
        stored, document = draft.revision, json.dumps(source_map.to_plain())
        revision = Revision(pk=stored.pk, table=draft.table, number=stored.number, document=document)
        return Draft(draft.table, draft.run, revision, measured=UnpivotedProfile(counts_json=counts_json(profile)))


def _among(names: Names, known: Collection[str]) -> dict[str, str]:
    return {old: new for old, new in names.items() if old in known}
