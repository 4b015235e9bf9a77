"""What changed between an earlier round's bundle and this one."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from apps.chain.pages.review.bundle_view import BundleView
from apps.chain.pages.review.choices import STEP_TITLES
from apps.chain.services.destroyed_names import hidden_revisions
from apps.mapping.models import Revision
from apps.mapping.renames import renames_between
from apps.reviews.rounds import Round
from seshat_engine.bundle import QuestionRecord
from seshat_engine.maps.differences import MapChange, describe_changes
from seshat_engine.maps.masking import concealed
from seshat_engine.plurals import join_names
from seshat_engine.profile.renaming import reworded


@dataclass(frozen=True)
class CountChange:
    name: str
    before: int | Decimal | None
    after: int | Decimal | None

    @property
    def difference(self) -> str:
        return f"{Decimal(self.after or 0) - Decimal(self.before or 0):+,f}"


@dataclass(frozen=True)
class RoundComparison:
    earlier: Round
    new: BundleView

    @cached_property
    def old(self) -> BundleView:
        return BundleView.of(self.earlier.submission, self.new.masked)

    @cached_property
    def _changes(self) -> list[MapChange]:
        hidden = self.old.flagged_since | self.new.flagged_since
        return describe_changes(*concealed([self.old.signed_map, self.new.signed_map], hidden), renamed=self._renamed)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        earlier = self.earlier.submission
        later = earlier.table.revisions.defer("document").get(number=self.new.bundle.provenance.revision)
        return renames_between(earlier.revision, later)

    @property
    def changes(self) -> list[MapChange]:
        """The main changes, or the details if there are no others."""
        return [change for change in self._changes if not change.is_detail] or self._changes

    @property
    def details(self) -> list[MapChange]:
        return self._changes[len(self.changes) :]

    @cached_property
    def revisions(self) -> list[Revision]:
        """The revisions between the two bundles. They are append-only, so they are as fixed as the bundles."""
        first, last = (one.bundle.provenance.revision for one in (self.old, self.new))
        table, numbers = self.earlier.submission.table, range(first + 1, last + 1)
        between = table.revisions.filter(number__in=set(numbers) - hidden_revisions(table, numbers))
        return list(between.defer("document").select_related("author"))

    @property
    def reasons(self) -> list[tuple[str, str]]:
        """The reasons given since the earlier round, each once, with what it is about."""
        before = {(self._renamed.get(about, about), reason) for about, reason in _reasons(self.old)}
        before |= {(about, reworded(reason, self._renamed)) for about, reason in before}
        found: dict[str, list[str]] = {}
        for about, reason in _reasons(self.new):
            if (about, reason) not in before:
                found.setdefault(reason, []).append(about)
        return [(reason, join_names([*dict.fromkeys(subjects)], limit=4)) for reason, subjects in found.items()]

    @property
    def answers(self) -> list[QuestionRecord]:
        known = {(asked.id, asked.resolution) for asked in self.old.answers}
        # What a step's decision answers is worded from the map, so a rename alone rewords it.
        known |= {(number, reworded(resolution, self._renamed)) for number, resolution in known}
        return [asked for asked in self.new.answers if (asked.id, asked.resolution) not in known]

    @property
    def count_changes(self) -> list[CountChange]:
        before, after = self.old.figures, self.new.figures
        found = [CountChange(name, before.get(name), after.get(name)) for name in after | before]
        return [changed for changed in found if changed.before != changed.after]

    @property
    def has_other_rows(self) -> bool:
        return self.old.bundle.provenance.snapshot_fingerprint != self.new.bundle.provenance.snapshot_fingerprint


def comparisons(earlier: list[Round], new: BundleView) -> list[RoundComparison]:
    """Compares with the last approval and any later rejection. The latter alone would hide earlier changes."""
    approved = next((one for one in earlier if one.was_approved), None)
    reviewed = next((one for one in earlier if one.was_approved or one.status == "rejected"), None)
    return [RoundComparison(one, new) for one in dict.fromkeys([approved, reviewed]) if one]


def _reasons(view: BundleView) -> dict[tuple[str, str], None]:
    """The (subject, reason) pairs of the decisions and the map, as an ordered set."""
    source_map = view.source_map
    said = [
        *((made.subject or STEP_TITLES[made.step], made.reason) for made in view.bundle.decisions),
        *((column.source_name, column.reason) for column in source_map.columns),
        *((lookup.id, lookup.reason) for lookup in source_map.lookups),
        *((rule.id, rule.reason) for rule in source_map.row_filters),
        *((deviation.id, deviation.reason) for deviation in source_map.defaults.deviations),
    ]
    return dict.fromkeys((about, reason) for about, reason in said if reason)
