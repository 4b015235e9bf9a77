"""The gate's rules, on plain values."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from seshat_engine.maps.outcome import Blocker
from seshat_engine.plurals import counted

MAX_REVIEWERS = 50
REVIEWER_ROLES = ("data_owner", "governance")  # someone who holds both signs under the first, which the kit counts


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    roles: Collection[str]
    sees_the_table: bool = True
    is_active: bool = True


def submission_blockers(
    *,
    is_measured: bool,
    undecided_steps: Sequence[int],
    dry_run: Sequence[Blocker] | None,
    open_questions: Sequence[str],
) -> list[Blocker]:
    """Everything that blocks a submission. `dry_run` is None while the current map has had no dry run."""
    blockers = list(dry_run or ())
    if not is_measured:
        blockers.append(Blocker(code="not_profiled", message="The table has no data yet. Connect it or upload a file."))
    elif dry_run is None:
        blockers.append(Blocker(code="not_tried", message="The dry run has not tried this revision yet."))
    blockers += [Blocker(code="undecided", message=f"Step {n} is not fully decided.", step=n) for n in undecided_steps]
    return blockers + [Blocker(code="open_question", message=f"{one} is open.") for one in open_questions]


def signing_role(person: Person) -> str | None:
    return next((role for role in REVIEWER_ROLES if role in person.roles), None)


def objection_to(reviewer: Person, *, submitter_ids: Collection[int], editor_ids: Collection[int]) -> str | None:
    """Why this person cannot review the map. An admin is no exception."""
    if not reviewer.is_active:
        return f"{reviewer.name} has been deactivated."
    if signing_role(reviewer) is None:
        return f"{reviewer.name} holds neither the governance nor the data owner role."
    if not reviewer.sees_the_table:
        return f"{reviewer.name} is not among the people who may open this table."
    if reviewer.id in submitter_ids:
        return f"{reviewer.name} cannot both submit and review a map."
    if reviewer.id in editor_ids:
        return f"{reviewer.name} has edited this map, and nobody approves their own work."
    return None


def objections_to_reviewers(
    reviewers: Sequence[Person], *, required: int, submitter_ids: Collection[int], editor_ids: Collection[int]
) -> list[str]:
    found = [objection_to(one, submitter_ids=submitter_ids, editor_ids=editor_ids) for one in reviewers]
    if len({one.id for one in reviewers}) != len(reviewers):
        found.append("Name each reviewer once.")
    if len(reviewers) > MAX_REVIEWERS:
        found.append(f"Name at most {MAX_REVIEWERS} reviewers.")
    if len(reviewers) < required:
        found.append(f"Name at least {counted(required, 'reviewer')}.")
    return [objection for objection in found if objection]
