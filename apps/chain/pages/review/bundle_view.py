"""Prepares a bundle for the review page. All but the masks comes from the frozen bundle and the maps that it pins."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from apps.chain.pages.review.decisions import MethodGroup, by_method, by_step
from apps.reviews.models import Submission
from apps.workflow.state import TableState
from apps.workflow.taken_masks import hidden_in, masked_taken, personal_taken
from seshat_engine.bundle import Bundle, DecisionRecord, QuestionRecord, SealedBundle
from seshat_engine.maps import rules
from seshat_engine.maps.cited_counts import outdated_texts
from seshat_engine.maps.defaults import DEFAULTS, Departure, departures
from seshat_engine.maps.document import Column, DerivedColumn, Deviation, RowFilter, SourceMap
from seshat_engine.maps.masking import concealed
from seshat_engine.maps.outcome import ColumnEffect, FilterEffect, MeasureTotal, Outcome
from seshat_engine.maps.star import layout
from seshat_engine.maps.unpivot.offers import doubled_totals
from seshat_engine.profile.model import SENSITIVE, Profile


@dataclass(frozen=True)
class ColumnLine:
    column: Column
    personal_class: str  # empty unless the map or the profile classes it as personal or staff
    place: str
    cleaning: list[str]
    effect: ColumnEffect | None
    decisions: list[DecisionRecord]  # only those that have a reason
    methods: list[MethodGroup]


@dataclass(frozen=True)
class BundleView:
    bundle: Bundle
    masked: frozenset[str]
    looked_up: Mapping[str, SourceMap]  # the maps that the bundle pins

    @classmethod
    def of(cls, submission: Submission, masked: frozenset[str]) -> "BundleView":
        pinned = {pin.other.table.id_in_maps: pin.other.revision.source_map for pin in submission.pinned}
        return cls(submission.bundle.open(), masked | masked_taken(submission), pinned)

    @classmethod
    def to_submit(cls, bundle: SealedBundle, state: TableState) -> "BundleView":
        others = {table_id: other.draft.source_map for table_id, other in state.looked_up.items()}
        return cls(bundle.open(), hidden_in(state, state.draft.source_map), others)

    @cached_property
    def signed_map(self) -> SourceMap:
        return SourceMap.model_validate(self.bundle.map)

    @cached_property
    def flagged_since(self) -> frozenset[str]:
        """The columns masked after the bundle was made. Governance has not ruled on the values it names of them."""
        marked = {column.source_name for column in self.signed_map.columns if column.is_flagged}
        return self.masked - marked - self.profile.sensitive_columns

    @cached_property
    def source_map(self) -> SourceMap:
        return concealed([self.signed_map], self.flagged_since)[0]

    @cached_property
    def hides_values(self) -> bool:
        return self.source_map != self.signed_map

    @cached_property
    def profile(self) -> Profile:
        return Profile.model_validate(self.bundle.unpivoted or self.bundle.profile)

    @cached_property
    def outcome(self) -> Outcome | None:
        return Outcome.model_validate(self.bundle.outcome) if self.bundle.outcome else None

    @cached_property
    def columns(self) -> list[ColumnLine]:
        places, effects = layout.places(self.source_map), self.outcome.columns if self.outcome else {}
        decisions: defaultdict[str, list[DecisionRecord]] = defaultdict(list)
        for decision in self.bundle.decisions:
            decisions[decision.subject].append(decision)
        return [
            ColumnLine(
                column,
                self._personal_class(column),
                layout.describe_place(places.get(column.rename_to or "", column.gold_placement)),
                rules.CleaningRule(column).steps(),
                effects.get(column.rename_to or ""),
                [*{one.reason: one for one in decisions[column.source_name] if one.reason}.values()],
                by_method(decisions[column.source_name]),
            )
            for column in self.source_map.columns
        ]

    @cached_property
    def outdated(self) -> frozenset[str]:
        return outdated_texts(self.profile, self.source_map)

    @property
    def decisions_by_step(self) -> list[tuple[str, list[MethodGroup]]]:
        return by_step(self.bundle.decisions)

    @property
    def personal_kept(self) -> list[ColumnLine]:
        return [line for line in self.columns if line.personal_class and line.column.is_kept]

    @cached_property
    def personal_taken(self) -> list[str]:
        return sorted(personal_taken(self.signed_map, self.looked_up))

    @property
    def personal_count(self) -> int:
        return len(self.personal_kept) + len(self.personal_taken)

    @property
    def personal_dropped(self) -> list[str]:
        return [line.column.source_name for line in self.columns if line.personal_class and not line.column.is_kept]

    @property
    def answers(self) -> list[QuestionRecord]:
        return [question for question in self.bundle.questions if question.status in ("open", "answered")]

    @property
    def rulings(self) -> list[QuestionRecord]:
        """Governance's questions, including those on a column that was unflagged, or dropped but read by a rule."""
        return [question for question in self.answers if question.owner == "governance"]

    @property
    def deviations(self) -> list[tuple[Deviation, str]]:
        """Each deviation, with the default that it departs from."""
        return [(deviation, DEFAULTS.get(deviation.id, "")) for deviation in self.source_map.defaults.deviations]

    @cached_property
    def unrecorded(self) -> list[tuple[Departure, str]]:
        """Where an imported map departs from a default and does not say so."""
        recorded = {deviation.id for deviation in self.source_map.defaults.deviations}
        found = departures(self.profile, self.source_map)
        return [(departure, DEFAULTS[departure.id]) for departure in found if departure.id not in recorded]

    @property
    def filters(self) -> list[tuple[RowFilter, str, FilterEffect | None]]:
        effects = {effect.id: effect for effect in (self.outcome.filters if self.outcome else ())}
        return [(rule, rules.FilterRule(rule).describe(), effects.get(rule.id)) for rule in self.source_map.row_filters]

    @property
    def dropping_lookups(self) -> list[FilterEffect]:
        """Of each lookup that drops some rows for want of a match."""
        ids = {lookup.id for lookup in self.source_map.lookups if lookup.unmatched == "drop"}
        return [one for one in (self.outcome.filters if self.outcome else ()) if one.id in ids and one.matched]

    @property
    def totals(self) -> list[MeasureTotal]:
        return self.outcome.totals if self.outcome else []

    @property
    def derived(self) -> list[tuple[DerivedColumn, str, int | None]]:
        """Each derived column, its rule in words and, for a flag, the count of rows where it is true."""
        flags = self.outcome.flags if self.outcome else {}
        return [
            (one, rules.derived_rule(one, self.source_map).describe(), flags.get(one.name))
            for one in self.source_map.derived_columns
        ]

    @property
    def computed(self) -> list[tuple[DerivedColumn, str]]:
        """Without the taken columns, which are shown with their lookups."""
        return [(one, words) for one, words, _ in self.derived if not one.lookup]

    @property
    def doubled_totals(self) -> list[str]:
        unpivot = self.source_map.unpivot
        return doubled_totals(Profile.model_validate(self.bundle.profile), unpivot) if unpivot else []

    @property
    def figures(self) -> dict[str, int | Decimal]:
        """The numbers that two revisions are compared by."""
        if (outcome := self.outcome) is None:
            return {}
        return {
            "Source rows": outcome.source_rows,
            **({"Unpivoted rows": outcome.unpivot.rows} if outcome.unpivot else {}),
            "Rows dropped": outcome.dropped_rows,
            "Silver rows": outcome.silver_rows,
            **{f"Unmatched in {one.id}": one.unmatched for one in outcome.lookups},
            **{f"Sum of {name}": total for name, total in outcome.sums.items()},
            **{f"Rows where {name}": rows for name, rows in outcome.flags.items()},
            **{f"NULLs in {name}": one.nulls for name, one in outcome.columns.items() if one.nulls},
            **{f"Filled in {name}": one.filled for name, one in outcome.columns.items() if one.filled},
            **{f"Remapped in {name}": one.remapped for name, one in outcome.columns.items() if one.remapped},
            **{f"Rounded in {name}": one.rounded for name, one in outcome.columns.items() if one.rounded},
            **{f"Members of {name}": one.members for name, one in outcome.dimensions.items()},
        }

    def _personal_class(self, column: Column) -> str:
        stats = self.profile.by_name.get(column.source_name)
        for found in (column.pii_class, stats and stats.pii):
            if found in (*SENSITIVE, "staff"):
                return str(found)
        return "personal" if column.pii else ""
