"""What a change to some fields can move in their own table."""

from collections.abc import Sequence

from seshat_engine.changes.lineage import Lineage, source_id
from seshat_engine.changes.rule_inputs import inputs_of
from seshat_engine.sql.blueprint import Blueprint


def reach_of(subjects: Sequence[str], blueprint: Blueprint, lineage: Lineage, *, is_key: bool = False) -> list[str]:
    """What a change to these fields can move; with none named, everything. That is more than they feed.

    A field that a filter tests decides which rows there are, and a dimension's key which attributes a row gets.
    """
    starts = list(subjects)
    if not subjects or _row_level_fields(blueprint, lineage, is_key).intersection(subjects):
        starts += [node.id for node in lineage.nodes if node.layer == "bronze"]
    hit = {node.id for node in lineage.downstream(starts)}
    for key, (table, dimension) in blueprint.dimensions_by_key.items():
        if key in hit or key in subjects:
            attributes = [f"{table.label}.{column.name}" for column in (*dimension.key[1:], *dimension.others)]
            attributes += [f"{table.label}.{dimension.key[0].name}"] if dimension.owner else []
            hit |= {*attributes, *(node.id for node in lineage.downstream(attributes))}
    return [node.id for node in lineage.in_order(hit)]


def _row_level_fields(blueprint: Blueprint, lineage: Lineage, is_key: bool) -> set[str]:
    """The fields whose change can add or drop whole rows, and so move every figure."""
    source_map = blueprint.source_map
    key = source_map.key_columns if is_key else []
    tested = [test.column for rule in source_map.row_filters for test in rule.drop_when]
    unpivoted = source_map.unpivot.columns if source_map.unpivot else []  # a blank in one of them gives no row
    fields = {source_id(name) for name in (*tested, *unpivoted, *(column.source_name for column in key))}
    for read in (inputs_of(rule) for _, rule in blueprint.plan.filters if rule):
        fields |= set(map(source_id, read.sources | read.matched))
        fields |= {lineage.looked_up_id(*column) for column in read.taken | read.matched_with}
    return fields
