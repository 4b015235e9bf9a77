"""Finding the parts of a plan."""

from collections.abc import Iterator

from seshat_engine.maps.plan import rules


def cleaned_of(rule: rules.Rule) -> rules.Cleaned:
    """The cleaning that a kept column or a grouping starts from."""
    while isinstance(rule, rules.Filled | rules.FromIdentity | rules.Lookup):
        rule = rule.of
    assert isinstance(rule, rules.Cleaned)
    return rule


def conditions_of(plan: rules.Plan) -> Iterator[rules.Test]:
    for holder in (*(one for _, one in plan.filters), *(column.rule for column in plan.columns)):
        if isinstance(holder, rules.Filter | rules.Flag):
            yield from holder.conditions


def lookups_on(plan: rules.Plan, source: str) -> list[rules.Lookup]:
    lookups = (column.rule for column in plan.columns if isinstance(column.rule, rules.Lookup))
    return [lookup for lookup in lookups if cleaned_of(lookup).text.source == source]
