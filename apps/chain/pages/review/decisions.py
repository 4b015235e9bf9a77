"""Sorts a bundle's decisions by how they were made."""

from collections.abc import Iterable
from dataclasses import dataclass

from seshat_engine.bundle import DecisionRecord
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.decision_methods import IN_BULK, describe_method
from seshat_engine.plurals import join_names


@dataclass(frozen=True)
class MethodGroup:
    """Decisions that were made in the same way."""

    method: str
    decisions: list[DecisionRecord]

    @property
    def how(self) -> str:
        return describe_method(self.method)

    @property
    def is_bulk(self) -> bool:
        return self.method in IN_BULK

    @property
    def columns(self) -> list[str]:
        return [decision.subject for decision in self.decisions if decision.subject]

    @property
    def column_names(self) -> str:
        return join_names(self.columns)

    @property
    def steps(self) -> str:
        numbers = [str(decision.step) for decision in self.decisions]
        return f"{'Steps' if numbers[1:] else 'Step'} {join_names(numbers)}"


def by_method(decisions: Iterable[DecisionRecord]) -> list[MethodGroup]:
    groups: dict[str, list[DecisionRecord]] = {}
    for decision in decisions:
        groups.setdefault(decision.method, []).append(decision)
    return sorted((MethodGroup(*group) for group in groups.items()), key=lambda group: group.is_bulk)


def by_step(decisions: list[DecisionRecord]) -> list[tuple[str, list[MethodGroup]]]:
    return [
        (f"{step.number}. {step.title}", by_method(one for one in decisions if one.step == step.number))
        for step in STEPS
    ]
