"""Short ways to write a map in a test."""

from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, SourceMap

CALENDAR = "dim:dim_date.full_date"


def keep(name, silver_type="text", placement=DEGENERATE, **rules):
    return {"source_name": name, "rename_to": name, "silver_type": silver_type, "gold_placement": placement, **rules}


def measure(name, silver_type="numeric(12,2)", **rules):
    return keep(name, silver_type, MEASURE, **rules)


def drop(name, **rules):
    return {"source_name": name, "decision": "drop", "gold_placement": DROPPED, **rules}


def when(column, test, **operands):
    return {"column": column, "is": test, **operands}


def term(operator, *operands):
    """Names stand for columns."""
    return {"operator": operator, "operands": [{"column": one} if isinstance(one, str) else one for one in operands]}


def plain_map(columns, *, key=("id",), filters=(), derived=(), derived_measures=(), dimension=None):
    """With the star that the placements imply. A filter may be just its list of conditions."""

    def placed(prefix):
        return [column["rename_to"] for column in columns if column["gold_placement"].startswith(prefix)]

    fact = {"name": "gold.fct_sales", "business_key": list(key), "measures": [*placed(MEASURE), *derived_measures]}
    star = {"fact": fact, "degenerate_dimensions": placed(DEGENERATE), "dimensions": []}
    if attributes := placed("dim:dim_item."):
        item = {"name": "gold.dim_item", "surrogate_key": "item_sk", "attributes": attributes}
        star["dimensions"].append(item | (dimension or {}))
    if placed(CALENDAR):
        star["date_dimension"] = {"name": "gold.dim_date"}
    return {
        "meta": {"table_id": "sales", "primary_key": list(key)},
        "columns": list(columns),
        "row_filters": [
            {"id": f"F{number}", **(rule if isinstance(rule, dict) else {"drop_when": rule})}
            for number, rule in enumerate(filters, 1)
        ],
        "derived_columns": list(derived),
        "gold_star": star,
    }


def build_map(columns, **parts):
    return SourceMap.from_plain(plain_map(columns, **parts))


def codes(blockers):
    return [blocker.code for blocker in blockers]
