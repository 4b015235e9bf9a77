"""The texts to try in each column, when looking for a row that shows a rule."""

import itertools
from collections.abc import Mapping
from functools import cache

from seshat_engine.maps import rules
from seshat_engine.maps.plan import cleaned_of
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.rehearsal import made_up
from seshat_engine.sql.rehearsal.made_up_rows import Target, is_extracted, read_values

Pools = dict[Target, list[str | None]]
_MOST_COMBINATIONS = 240


def pools_of(blueprint: Blueprint, taken: Mapping[str, rules.Cast]) -> Pools:
    """Values to try in each source column: typical ones first, then those that trigger filters and flags.

    `taken` has the cast of each cell that stands for a lookup.
    """
    plan = blueprint.plan
    casts = {one.source: cleaned_of(one.rule).cast for one in plan.columns if not one.is_derived} | dict(taken)
    typical = cache(made_up.typical)
    pools: Pools = {
        name: [*typical(casts.get(name, rules.Cast())), *(one.table[0][0] for one in plan.rollups_on(name))]
        for name in blueprint.mapped
    }
    if unpivot := blueprint.source_map.unpivot:
        pools[unpivot.name_to] = [*unpivot.columns]
    for rule in (column.rule for column in plan.columns):
        if isinstance(rule, rules.Converted) and is_extracted(rule.of) and not is_any_text(rule):
            pools[rule.of] = [*typical(rule.cast)]
    for test in plan.conditions:
        if (target := _target_of(test)) in pools:
            pools[target] += made_up.boundary_values(test)
    return pools


def is_any_text(rule: rules.Rule) -> bool:
    """Whether it is a join that any texts will do for."""
    return isinstance(rule, rules.Converted) and isinstance(rule.of, rules.Joined) and rule.type.kind == "text"


def _target_of(test: rules.Test) -> Target | None:
    """Where to put a text that meets the test, unless it tests a value that is worked out."""
    tested = test.text if isinstance(test, rules.TextTest) else test.of
    if isinstance(tested, rules.Text):
        return tested.source
    if not isinstance(tested, rules.Derived):
        return cleaned_of(tested).text.source
    text = tested.of if isinstance(tested, rules.Converted) else tested
    return text if is_extracted(text) else None


def triggers_of(tests: tuple[rules.Test, ...], pools: Pools) -> Pools:
    triggers: Pools = {}
    for test in tests:
        if (target := _target_of(test)) is None:
            triggers = varied_for(test, pools) | triggers
        else:
            triggers.setdefault(target, []).extend([*made_up.boundary_values(test), *pools.get(target, [])[:2]])
    return triggers


def varied_for(rule: rules.PlannedRule, pools: Pools) -> Pools:
    """Several texts for each value that the rule reads."""
    found: Pools = {}
    for value in read_values(rule):
        target = value.text.source if isinstance(value, rules.Cleaned) else value.of
        found[target] = [*dict.fromkeys([*made_up.varied(value.cast), *pools.get(target, [])])]
    tests = (one for one in rule.walk() if isinstance(one, rules.Test) and _target_of(one) is not None)
    return found | triggers_of(tuple(tests), pools)


def combinations_of(pools: Pools) -> list[dict[Target, str | None]]:
    return [
        dict(zip(pools, cells, strict=True))
        for cells in itertools.islice(itertools.product(*pools.values()), _MOST_COMBINATIONS)
    ]
