"""Keeps a relationship from giving away a masked column.

Whoever knows the values at one end learns from each match what the other end holds: a file with one guessed
e-mail address would tell whether that person is a customer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from apps.sources.models import Delivery
from apps.workflow.state import TableState
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import SENSITIVE
from seshat_engine.relationships.model import Relationship, RelationshipEnd

_FEWEST_IDS = 5  # counts of fewer are facts about single people


@dataclass(frozen=True)
class _EndColumn:
    state: TableState
    name: str

    def __str__(self) -> str:
        return f"{self.state.table}.{self.name}"

    @property
    def is_masked(self) -> bool:
        return self.name in self.state.masked

    @property
    def was_always_masked(self) -> bool:
        """A column that a person marked later may have been read before."""
        return self.is_masked and self.name in self.state.draft.run.counts.sensitive_columns

    @property
    def is_id(self) -> bool:
        column = self.state.draft.run.counts.by_name[self.name]
        return column.pii == "pseudonymous" or (column.pii not in SENSITIVE and column.role == "identifier")

    @property
    def is_ruled_on(self) -> bool:
        rulings = (item for item in self.state.questions.items if item.is_ruling and item.answer)
        return self.is_masked and any(item.wording.column == self.name for item in rulings)

    @property
    def uploader_ids(self) -> set[int]:
        """None for a warehouse, into which nobody can put a guess through this app."""
        snapshot = self.state.draft.run.snapshot
        held = Delivery.objects.filter(
            meant_for=self.state.table, number__in=snapshot.delivery_numbers if snapshot else []
        )
        return set(held.values_list("uploaded_by", flat=True))


@dataclass(frozen=True)
class MaskGuard:
    """What may be shown of a relationship between columns that exist. Each objection is empty if there is none."""

    child: TableState
    child_end: RelationshipEnd
    parent: TableState
    parent_end: RelationshipEnd

    @property
    def objection_to_comparing(self) -> str:
        if personal := [one for one in self._exposed if not one.is_id]:
            return _objection("The columns are not compared", personal)
        return ""

    def objection_to_counts(self, measured: Relationship) -> str:
        is_about_few = measured.parent_rows_matched < _FEWEST_IDS or not measured.is_many_to_one
        if self._exposed and is_about_few and not self.objection_to_comparing:
            return _objection(f"Counts are shown only if {_FEWEST_IDS} or more ids match, many to one", self._exposed)
        return self.objection_to_comparing

    @property
    def objection_to_rows(self) -> str:
        return _objection("The rows are not shown", self._exposed) if self._exposed else ""

    @cached_property
    def _exposed(self) -> list[_EndColumn]:
        """The masked columns that are paired with values which someone may know."""
        return [one for pair in self._pairs() if not _keep_each_other_masked(*pair) for one in pair if one.is_masked]

    def _pairs(self) -> Iterator[tuple[_EndColumn, _EndColumn]]:
        for ours, theirs in zip(self.child_end.columns, self.parent_end.columns, strict=True):
            yield _EndColumn(self.child, ours), _EndColumn(self.parent, theirs)


def _keep_each_other_masked(ours: _EndColumn, theirs: _EndColumn) -> bool:
    # Whoever uploaded both knows both already.
    has_one_uploader = ours.uploader_ids == theirs.uploader_ids and len(ours.uploader_ids) <= 1
    if ours.was_always_masked and theirs.was_always_masked and has_one_uploader:
        return True
    return ours.is_ruled_on and theirs.is_ruled_on


def _objection(outcome: str, columns: list[_EndColumn]) -> str:
    return (
        f"{outcome}, because the matches could give away the masked values of {join_names(map(str, columns))}. "
        "Keep both ends in their maps, and ask governance to rule on them."
    )
