"""Writes to a map. The caller holds the table's lock."""

import json
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import cached_property

from django.db.models import Max

from apps.accounts.models import User
from apps.audit import services as audit
from apps.mapping.draft import Draft
from apps.mapping.models import CarriedDecision, Decision, Origin, Revision
from apps.profiling.models import ProfileRun
from apps.profiling.unpivoted import profile_under
from apps.sources.columns import record_columns
from apps.sources.models import Table
from seshat_engine.maps import chain
from seshat_engine.maps.decision_methods import IN_BULK, DecisionMethod
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.renaming import Names
from seshat_engine.maps.star.layout import gold_names
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.maps.types import is_snake_case
from seshat_engine.maps.unpivot import offers
from seshat_engine.profile.model import SENSITIVE

_REUSED: dict[str, DecisionMethod] = {
    Origin.FILE: DecisionMethod.FILE,
    Origin.TABLE: DecisionMethod.TABLE,
    Origin.DEFAULT: DecisionMethod.DEFAULT,
}


def follow_profile(run: ProfileRun) -> Draft:
    """Starts a map from the first profile. A later one adds what is new and leaves the rest as people decided."""
    if current := run.table.revisions.last():
        followed = chain.add_new_columns(Draft(run.table, run, current).counts, current.source_map)
        return revise(Draft(run.table, run, current), followed, summary="Added the source's new columns.", author=None)
    return Draft(
        run.table, run, _store(run.table, 1, recommended_map(run), "Recommended from the profile.", None, False)
    )


def recommended_map(run: ProfileRun) -> SourceMap:
    unpivot = offers.recommended(run.counts)
    counts = profile_under(run, unpivot).counts
    return chain.recommend_map(counts, run.table_id, unpivot=unpivot, taken_names=gold_names_of_others(run.table))


def revise(
    draft: Draft, source_map: SourceMap, *, summary: str, author: User | None, is_edit: bool = True, origin: str = ""
) -> Draft:
    """Stores the map as a new revision, unless it is unchanged."""
    if source_map.fingerprint == draft.revision.fingerprint:
        return draft
    number, is_edit = draft.revision.number + 1, is_edit and bool(author)
    return Draft(draft.table, draft.run, _store(draft.table, number, source_map, summary, author, is_edit, origin))


def rename_sources(draft: Draft, source_map: SourceMap, names: Names, *, summary: str, author: User) -> Draft:
    """Stores the map, which reads source columns under these new names, as a new revision."""
    number = draft.revision.number + 1
    revision = _store(draft.table, number, source_map, summary, author, True, Origin.RENAME, names)
    return Draft(draft.table, draft.run, revision)


def carry_decisions(before: Draft, after: Draft, *, besides: Collection[tuple[int, str]] = ()) -> int:
    """Makes the decisions on `before` apply to `after`, the revision that renames. Returns how many moved."""
    names, was = after.revision.renamed, set(before.subjects)
    made = {(step, names.get(name, name)): decision for (step, name), decision in before.decisions.items()}
    return len(
        CarriedDecision.objects.bulk_create(
            CarriedDecision(decision=made[key], revision=after.revision, subject=one.name, fingerprint=one.fingerprint)
            for one in after.subjects
            if (key := (one.step, one.name)) in made
            and key not in besides
            and (one not in was or one.name in names.values())
        )
    )


def decide(
    draft: Draft,
    subjects: Iterable[DecisionSubject],
    *,
    method: DecisionMethod,
    reason: str,
    actor: User,
    is_edit: bool = True,
    replaces_bulk: bool = False,
) -> bool:
    """Records decisions on the undecided subjects, and says whether it recorded any.

    If all are decided, it records only a changed reason or, with `replaces_bulk`, a choice over a bulk acceptance.
    """
    chosen, undecided = list(subjects), set(draft.undecided)
    due = [one for one in chosen if one in undecided]
    if not due:
        earlier = {one: draft.decisions[one.step, one.name] for one in chosen}
        due = [
            subject
            for subject, decision in earlier.items()
            if reason not in ("", decision.reason) or (replaces_bulk and decision.method in IN_BULK)
        ]
    reused = _reused_subjects(draft) if due and method == DecisionMethod.BULK else {}
    made = Decision.objects.bulk_create(
        Decision(
            table=draft.table,
            revision=draft.revision,
            step=subject.step,
            subject=subject.name,
            fingerprint=subject.fingerprint,
            reason=reason,
            decided_by=actor,
            is_edit=is_edit,
            method=reused.get(subject, method),
        )
        for subject in due
    )
    if made:
        steps = [str(step) for step in sorted({decision.step for decision in made})]
        audit.record("map.decided", actor=actor, subject=draft.table, steps=steps, decisions=len(made))
    return bool(made)


def _reused_subjects(draft: Draft) -> dict[DecisionSubject, DecisionMethod]:
    """The choices that a file, another table or a team default brought. They are not the profile's recommendations."""
    found: dict[DecisionSubject, DecisionMethod] = {}
    revisions = draft.table.revisions
    for revision in revisions.filter(origin__in=_REUSED):
        before, after = (
            Draft(draft.table, draft.run, draft.with_current_names(one))
            for one in (revisions.get(number=revision.number - 1), revision)
        )
        found |= dict.fromkeys({*after.subjects} - {*before.subjects}, _REUSED[revision.origin])
    return found


def editor_ids(table: Table, *, since: datetime | None) -> frozenset[int]:
    """Who has changed the map or decided a part of it."""
    recent = {"is_edit": True} | ({"created_at__gt": since} if since else {})
    authors = table.revisions.filter(**recent).order_by().values_list("author", flat=True)
    return frozenset(authors.union(table.decisions.filter(**recent).order_by().values_list("decided_by", flat=True)))


def last_edits(table: Table, people: Collection[int]) -> dict[int, datetime]:
    """When each of these people last changed the map or decided a part of it, if they ever did."""
    revised = table.revisions.filter(is_edit=True, author__in=people).order_by().values_list("author")
    decided = table.decisions.filter(is_edit=True, decided_by__in=people).order_by().values_list("decided_by")
    latest = revised.annotate(at=Max("created_at")).union(decided.annotate(at=Max("created_at")))
    return dict(sorted(latest))


def gold_names_of_others(table: Table) -> Collection[str]:
    return _LazyGoldNames(table)


class _LazyGoldNames(Collection[str]):
    """The gold table names of other tables, loaded on first use because few edits need them."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @cached_property
    def _names(self) -> set[str]:
        others = Revision.objects.filter(table__former_id="").exclude(table=self._table)
        latest = others.order_by("table_id", "-number").distinct("table_id")
        return {name for names in latest.values_list("gold_names", flat=True) for name in names}

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _store(
    table: Table,
    number: int,
    source_map: SourceMap,
    summary: str,
    author: User | None,
    is_edit: bool,
    origin: str = "",
    renamed: Names | None = None,
) -> Revision:
    marked = [column.source_name for column in source_map.columns if column.pii or column.pii_class in SENSITIVE]
    record_columns(table, marked, sensitive=marked)
    if added := set(filter(is_snake_case, source_map.looks_up)) - set(table.looks_up):
        table.looks_up = sorted({*table.looks_up, *added})
        table.save(update_fields=["looks_up"])
    revision = Revision.objects.create(
        table=table,
        number=number,
        document=json.dumps(source_map.to_plain()),
        fingerprint=source_map.fingerprint,
        gold_names=sorted(gold_names(source_map)),
        summary=summary,
        author=author,
        is_edit=is_edit,
        origin=origin,
        renamed=dict(renamed or {}),
    )
    audit.record("map.revised", actor=author, subject=table, revision=number, fingerprint=revision.fingerprint)
    return revision
