"""The window columns of the rules that compare a row with the others of its key. Each is by its name's ending."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from seshat_engine.maps import rules
from seshat_engine.sql.quoting import case, in_code_order

if TYPE_CHECKING:
    from seshat_engine.sql.writer import RuleWriter


def latest_columns(rule: rules.Superseded, writer: "RuleWriter") -> dict[str, str]:
    per, copy_number = list(map(writer.value, rule.per)), writer.bronze.copy_number()
    has_key, partition = _has_key(per), f"PARTITION BY {', '.join(per)}"
    order = ", ".join(f"{in_code_order(writer.value(one), one.type)} DESC NULLS LAST" for one in rule.by)
    is_superseded = f"{has_key}\n    AND row_number() OVER ({partition} ORDER BY {order}, {copy_number}) > 1"
    misfits = " OR ".join(f"({test})" for one in (*rule.per, *rule.by) for test, _ in writer.faults(one))
    columns = {
        "superseded": is_superseded,
        "tied": f"{is_superseded}\n    AND rank() OVER ({partition} ORDER BY {order}) = 1 AND {copy_number} = 1",
    }
    if misfits:
        columns["unfit"] = f"{has_key} AND ({misfits})\n    AND count(*) OVER ({partition}) > 1"
    return columns


def share_columns(rule: rules.Share, writer: "RuleWriter") -> dict[str, str]:
    """The amount of a row's key, the weights up to the row and with it, and their total."""
    per, amount = list(map(writer.value, rule.per)), writer.value(rule.amount)
    dropped = " OR ".join(f"({writer.drops(one)})" for one in rule.filters)
    partition = f"PARTITION BY {', '.join([*per, *([f'({dropped}) IS TRUE'] if dropped else [])])}"
    order = ", ".join(in_code_order(writer.value(one), one.type) for one in rule.order)
    key, so_far = f"OVER ({partition})", f"OVER ({partition}{order and f' ORDER BY {order}'} ROWS UNBOUNDED PRECEDING)"
    weight = f"coalesce({writer.value(rule.weight)}, 0)::numeric" if rule.weight else ""

    def weighed(alone: str, of: Callable[[str], str]) -> str:
        by_weight = [(f"sum({weight}) {key} <> 0", of(weight))] if weight else []
        return case([(f"NOT {_has_key(per)}", alone), *by_weight], of("1"))

    return {
        "amount": case([(_has_key(per), f"max({amount}) {key}")], amount),
        "differs": f"{_has_key(per)} AND min({amount}) {key} < max({amount}) {key}",
        "before": weighed("0", lambda each: f"sum({each}) {so_far} - {each}"),
        "through": weighed("1", lambda each: f"sum({each}) {so_far}"),
        "total": weighed("1", lambda each: f"sum({each}) {key}"),
    }


def _has_key(per: list[str]) -> str:
    return f"(num_nonnulls({', '.join(per)}) > 0)"
