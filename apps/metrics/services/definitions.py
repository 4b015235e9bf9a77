"""Creates and changes definitions. The caller holds the table's lock, unless a function takes a table's id."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import is_storable, save_valid
from apps.metrics.catalog import OWNING_ROLES, Catalog
from apps.metrics.effects import preview
from apps.metrics.models import Consent, Definition, DefinitionVerdict, Version
from apps.metrics.services.editing import edit_metrics
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.definitions import (
    AGGREGATIONS,
    RETURNS,
    SALES,
    Body,
    Clause,
    Measure,
    MeasureTerm,
    Metric,
    MetricFormula,
    Segment,
    describe_clauses,
)


@dataclass(frozen=True)
class DefinitionDetails:
    name: str
    owner: User
    description: str = ""
    synonyms: Sequence[str] = ()


def define(metrics: TableMetrics, body: Body, details: DefinitionDetails, *, actor: User) -> Version:
    actor.require(Role.ANALYST, to=f"define a {body.kind}")
    version = _version(Definition(table=metrics.table), 1, body, details, actor)
    _require_valid(metrics, version)
    version.definition.save()
    save_valid(version)
    DefinitionVerdict.objects.create(version=version, kind=DefinitionVerdict.Kind.CONFIRMED, given_by=actor)
    _record("defined", metrics, version, actor)
    return version


def define_from(metrics: TableMetrics, formula: MetricFormula, details: DefinitionDetails, *, actor: User) -> Version:
    """Defines a metric from a formula, with any of its measures and segments that the table lacks."""
    actor.require(Role.ANALYST, to="define a metric")
    metrics.data.fields.require_formula(formula)

    def segment(where: list[Clause]) -> str | None:
        name = "Sales" if where == [SALES] else "Returns" if where == [RETURNS] else describe_clauses(where)
        return _define_once(metrics, Segment(where=where), name, actor) if where else None

    def measure(term: MeasureTerm) -> str:
        body = Measure(**term.model_dump(exclude={"where"}), segment=segment(term.where))
        among = f" in {Catalog(metrics.table).current[body.segment]}" if body.segment else ""
        name = f"{AGGREGATIONS[term.aggregation].capitalize()} of {term.column or 'rows'}{among}"
        return _define_once(metrics, body, name, actor)

    metric = Metric(
        measure=measure(formula.top),
        per=measure(formula.bottom) if formula.bottom else None,
        segment=segment(formula.where),
        time_column=formula.time_column,
        is_percent=formula.is_percent,
    )
    return define(metrics, metric, details, actor=actor)


def propose(
    metrics: TableMetrics,
    key: str,
    body: Body,
    details: DefinitionDetails,
    *,
    seen: int,
    reason: str,
    retire: bool = False,
    actor: User,
) -> Version:
    """Proposes a change. An owner's change that moves no number applies at once; any other awaits confirmation."""
    catalog = Catalog(metrics.table)
    current = catalog.latest[key]
    require_may_propose(catalog, current, actor)
    if key in catalog.proposals or seen != current.number:
        raise Conflict("Someone else has changed it, or proposed a change. Open it again to read theirs first.")
    if body.kind != current.kind:
        raise Invalid(f"A {current.kind} stays a {current.kind}. Define a new {body.kind}.")
    changes_numbers = body != current.body or retire != current.is_retired
    if changes_numbers and not reason.strip():
        raise Invalid("Say why it changes. The reason stays with the version.")
    number = 1 + max(one.number for one in catalog.history if one.key == key)
    version = _version(current.definition, number, body, details, actor)
    version.reason, version.is_retired = reason, retire
    if not changes_numbers and _detail_values(version) == _detail_values(current):
        raise Invalid("Nothing differs from the version in force.")
    _require_valid(metrics, version)
    save_valid(version)
    _record("change_proposed", metrics, version, actor)
    if not changes_numbers and actor == current.owner:
        _end(metrics, version, DefinitionVerdict.Kind.CONFIRMED, actor)
    return version


def confirm(metrics: TableMetrics, key: str, *, seen: str, actor: User) -> None:
    """`seen` is the fingerprint of the preview that the owner read."""
    actor.require_in_person(to="confirm a change")
    proposal = _proposal(metrics, key)
    awaited = metrics.catalog.awaited(proposal)
    if not (owners := [owner for owner in awaited if metrics.catalog.may_confirm_for(owner, actor, proposal)]):
        why = (
            "Nobody confirms their own change" if actor == proposal.author else "Only an owner can confirm this change"
        )
        raise Forbidden(f"{why}. It waits for {' and '.join(metrics.catalog.waits_for(proposal))}.")
    _require_valid(metrics, proposal)
    shown = preview(metrics, proposal)
    if shown.unfinished or shown.fingerprint != seen:
        raise Conflict("The numbers before and after are not the ones that you read. Read them again, then confirm.")
    Consent.objects.bulk_create(Consent(version=proposal, owner=owner, given_by=actor) for owner in owners)
    if owners == awaited:
        _end(metrics, proposal, DefinitionVerdict.Kind.CONFIRMED, actor)
    else:
        _record("change_agreed", metrics, proposal, actor)


def turn_down(metrics: TableMetrics, key: str, *, number: int, actor: User) -> None:
    proposal = _proposal(metrics, key)
    if proposal.number != number:
        raise Conflict("Another change is proposed by now. Read it first.")
    if actor != proposal.author and not may_confirm(metrics.catalog, proposal, actor):
        raise Forbidden("Only an owner who is awaited, or whoever proposed the change, can turn it down.")
    kind = DefinitionVerdict.Kind.WITHDRAWN if actor == proposal.author else DefinitionVerdict.Kind.DECLINED
    _end(metrics, proposal, kind, actor)


def may_propose(catalog: Catalog, current: Version, person: User) -> bool:
    return person.holds(Role.ANALYST) or catalog.may_act_for(current.owner, person)


def require_may_propose(catalog: Catalog, current: Version, person: User) -> None:
    if not may_propose(catalog, current, person):
        raise Forbidden(f"Only an analyst or its owner can change this {current.kind}.")


def may_confirm(catalog: Catalog, proposal: Version, person: User) -> bool:
    return any(catalog.may_confirm_for(owner, person, proposal) for owner in catalog.awaited(proposal))


def _define_once(metrics: TableMetrics, body: Body, name: str, actor: User) -> str:
    current = Catalog(metrics.table).of_kind(body.kind)
    if same := next((one for one in current if one.body == body), None):
        return same.key
    return define(metrics, body, DefinitionDetails(_free_name(name, current), actor), actor=actor).key


def _free_name(name: str, others: Sequence[Version]) -> str:
    taken = {word.casefold() for one in others for word in (one.name, *one.synonyms)}
    names = (f"{name[:72]} ({number})" if number > 1 else name[:72] for number in count(1))
    return next(one for one in names if one.casefold() not in taken)


def _proposal(metrics: TableMetrics, key: str) -> Version:
    if key not in metrics.catalog.proposals:
        raise Conflict("No change is waiting. It has been settled already.")
    return metrics.catalog.proposals[key]


def _version(definition: Definition, number: int, body: Body, details: DefinitionDetails, author: User) -> Version:
    return Version(
        definition=definition,
        number=number,
        name=details.name.strip(),
        description=details.description,
        synonyms=list(dict.fromkeys(filter(None, map(str.strip, details.synonyms)))),
        owner=details.owner,
        body_json=body.model_dump(),
        author=author,
    )


def _detail_values(version: Version) -> tuple[object, ...]:
    return version.name, version.description, version.synonyms, version.owner


def _require_valid(metrics: TableMetrics, version: Version) -> None:
    fields, catalog, body = metrics.data.fields, Catalog(metrics.table), version.body
    if version.is_retired:
        if users := catalog.dependents(version.key):
            raise Conflict(f"It is still used by {', '.join(map(str, users))}. Change or retire those first.")
        return
    if not version.owner.holds(*OWNING_ROLES):
        raise Invalid(f"{version.owner} cannot own it. Choose an analyst, a data owner or someone in governance.")
    if version.owner not in catalog.possible_owners:
        raise Invalid(f"{version.owner} is not among the people who may open this table, so cannot own it.")
    typed = [value for clause in body.where for value in clause.values] if isinstance(body, Segment) else []
    if not all(map(is_storable, [*typed, *version.synonyms])):
        raise Invalid("A value or a synonym holds a character that is not text. Type it again.")
    _require_unique_names(catalog, version)
    match body:
        case Segment(where=[]):
            raise Invalid("Give the segment at least one condition.")
        case Segment():
            fields.require_clauses(body.where)
        case Measure():
            fields.require_term(catalog.term_of(body))
        case Metric():
            fields.require_formula(catalog.formula_of(body))


def _require_unique_names(catalog: Catalog, version: Version) -> None:
    """Refuses a name or synonym that another definition of the same kind has."""
    others = [one for one in catalog.of_kind(version.kind) if one.key != version.key]
    taken = {name.casefold(): one for one in others for name in (one.name, *one.synonyms)}
    for name in (version.name, *version.synonyms):
        if other := taken.get(name.casefold()):
            raise Conflict(f"“{name}” already means the {other.kind} {other}. Change that one, or use another word.")


def _end(metrics: TableMetrics, version: Version, kind: DefinitionVerdict.Kind, actor: User) -> None:
    DefinitionVerdict.objects.create(version=version, kind=kind, given_by=actor)
    _record(f"change_{kind}", metrics, version, actor)


def _record(action: str, metrics: TableMetrics, version: Version, actor: User) -> None:
    action = f"{version.kind}.{action}"
    audit.record(action, actor=actor, subject=metrics.table, id=version.key, name=version.name, version=version.number)


def define_metric(table_id: str, formula: MetricFormula, details: DefinitionDetails, *, actor: User) -> Version:
    with edit_metrics(table_id) as metrics:
        return define_from(metrics, formula, details, actor=actor)


def get_or_define_sum(table_id: str, column: str, time_column: str | None, *, name: str = "", actor: User) -> Version:
    """The metric that adds up a column by a date. Anyone gets one that exists, whatever it is called."""
    formula = MetricFormula.sum_of(column, time_column)
    with edit_metrics(table_id) as metrics:
        metrics.data.fields.require_formula(formula)
        if existing := metrics.catalog.metric_with(formula):
            return existing
        free = _free_name(name.strip() or f"Total {column.replace('_', ' ')}", metrics.catalog.metrics)
        return define_from(metrics, formula, DefinitionDetails(free, actor), actor=actor)
