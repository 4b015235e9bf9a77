"""Edits to the map of `every_question`, each with the questions that it bears on, as a person would list them."""

from seshat_engine.maps import formulas
from seshat_engine.maps.document import DEGENERATE
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import columns, derive, filters, grain, keep, lookups, personal

PRODUCT, SURVIVOR = "dimension:Product ID", "fan_out:Product ID"


class Bearing:
    """`keys` are the questions that it always concerns, and `also` gives those that depend on the map."""

    def __init__(self, edit, *arguments, keys=(), also=lambda source_map: (), **named):
        self.apply = lambda profile, source_map: edit(profile, source_map, *arguments, **named)
        self.concerned = lambda source_map: {*keys, *also(source_map)}


def on_missing(name):
    return [f"{kind}:{name}" for kind in ("missing", "fill", "identity")]


def if_it_is_the_calendar(name):
    def also(source_map):
        if name not in [column.source_name for column in source_map.date_columns]:
            return []
        return ["date", f"calendar:{name}", *if_latest(source_map)]

    return also


def if_latest(source_map):
    return [SURVIVOR] if any(one.fan_out == "latest" for one in source_map.gold_star.dimensions) else []


def if_names_are_in_the_dimension(source_map):
    return [SURVIVOR] if source_map.column("Product Name").gold_placement.startswith("dim:") else []


def if_the_price_is_computed(source_map):
    return on_missing("Unit Price") if source_map.column("Unit Price").fill_from else []


@Edit
def change_copies(profile, draft, conditions=None, reason=None):
    for rule in draft.row_filters:
        if rule.drop_duplicates:
            rule.drop_when, rule.reason = rule.drop_when if conditions is None else conditions, reason or rule.reason


@Edit
def compute_price(profile, draft, formula):
    derive.fill_from.on_draft(profile, draft, "Unit Price", formulas.parse(formula, draft))


@Edit
def reverse_lists(profile, draft):
    draft.row_filters.reverse()
    draft.gold_star.dimensions.reverse()
    for entry in (*draft.columns, *draft.derived_columns):
        entry.value_map.reverse()


WEB, TILL = ([filters.condition("Channel", "one_of", [channel])] for channel in ("web", "till"))
EDITS = {
    "drop only some copies": Bearing(change_copies, WEB, keys=["repeats"]),
    "drop other copies": Bearing(change_copies, TILL, keys=["repeats"]),
    "number the rows": Bearing(grain.set_occurrence, True, keys=["repeats", "grain"]),
    "change the key": Bearing(grain.set_key, ["Receipt", "Product ID", "Coupon"], keys=["repeats", "grain"]),
    "merge two receipts": Bearing(derive.remap, "Receipt", {"R001": "R007"}, keys=["repeats"]),
    "say what a row is": Bearing(grain.set_grain, "One row is one line of a receipt", keys=["grain"]),
    "flag web sales as returns": Bearing(derive.flag_returns, WEB, keys=["returns"]),
    "flag till sales as returns": Bearing(derive.flag_returns, TILL, keys=["returns"]),
    "test the customer": Bearing(
        filters.add_filter, [filters.condition("Customer Ref", "one_of", ["C001"])], "Staff", keys=["pii:Customer Ref"]
    ),
    "call the customer not personal": Bearing(personal.classify, ["Customer Ref"], "none", keys=["pii:Customer Ref"]),
    "read the due date": Bearing(
        columns.set_type,
        ["Due"],
        "date",
        date_format="%m/%d/%Y",
        keys=["format:Due"],
        also=if_it_is_the_calendar("Due"),
    ),
    "treat a channel as missing": Bearing(columns.set_null_tokens, "Channel", ["phone"], keys=on_missing("Channel")),
    "label a missing channel": Bearing(columns.set_missing, ["Channel"], "sentinel", "?", keys=on_missing("Channel")),
    "fill the tip with one": Bearing(columns.set_missing, ["Tip"], "fill", "1", keys=on_missing("Tip")),
    "treat a tip as missing": Bearing(columns.set_null_tokens, "Tip", ["0.50"], keys=on_missing("Tip")),
    "fill the price too": Bearing(columns.set_missing, ["Unit Price"], "fill", "9", keys=on_missing("Unit Price")),
    "compute the price otherwise": Bearing(compute_price, "total - qty", keys=on_missing("Unit Price")),
    "mend a quantity": Bearing(derive.remap, "Qty", {"7": "6"}, also=if_the_price_is_computed),
    "mend a day of sale": Bearing(
        derive.remap, "Sold On", {"2024-01-01": "2024-01-09"}, also=if_it_is_the_calendar("Sold On")
    ),
    "go by the shipping date": Bearing(edits.place, ["Shipped On"], layout.CALENDAR, keys=["date"], also=if_latest),
    "stop summing the total": Bearing(edits.place, ["Total"], DEGENERATE, keys=["money:Total"]),
    "mend a product's name": Bearing(
        derive.remap, "Product Name", {"Renamed": "Other"}, also=if_names_are_in_the_dimension
    ),
    "keep the latest name": Bearing(
        edits.remedy_fan_out, "dim_product", "Product Name", "latest", keys=[SURVIVOR, PRODUCT]
    ),
    "key shops by town too": Bearing(
        edits.set_dimension_key, "dim_shop", ["store_name", "store_town"], keys=["dimension:Store Name"]
    ),
    "merge two shops": Bearing(derive.remap, "Store Name", {"Shop 3": "Shop 0"}, keys=["same:Store Code"]),
    "merge two towns": Bearing(derive.remap, "Store Town", {"Town 2": "Town 1"}, keys=["rollup:region"]),
    "regroup the towns": Bearing(
        derive.add_rollup, "region", "Store Town", {"Town 0": "East", "Town 2": "West"}, "Sales", keys=["rollup:region"]
    ),
    "mend a freight": Bearing(derive.remap, "Freight", {"0.90": "1.90"}, keys=["repeated:Freight"]),
    "drop the first day": Bearing(
        filters.add_filter,
        [filters.condition("Sold On", "equals", ["2024-01-01"])],
        "A test",
        keys=["calendar:Sold On"],
    ),
    "drop unlisted products": Bearing(lookups.set_unmatched, "listed", "drop", keys=["unmatched:listed"]),
    # These bear on no question.
    "reword the filter's reason": Bearing(change_copies, reason="The export ran twice."),
    "add another filter": Bearing(filters.add_filter, [filters.condition("Coupon", "blank")], "No till record"),
    "add another flag": Bearing(derive.add_flag, "is_web", WEB),
    "add a surrogate": Bearing(grain.use_surrogate, True),
    "widen the total": Bearing(columns.set_type, ["Total"], "numeric(20,2)"),
    "give a currency": Bearing(columns.set_unit, ["Total", "Tip"], currency="EUR"),
    "give a reason": Bearing(keep.keep, ["Receipt", "Tip"], "Finance asked."),
    "rename a dimension": Bearing(edits.rename_gold_table, "dim_product", "dim_article"),
    "put lists in another order": Bearing(reverse_lists),
    **{
        f"rename {name}": Bearing(columns.rename, name, f"renamed_{place}")
        for place, name in enumerate(["Receipt", "Product Name", "Sold On", "Unit Price", "Tip", "Customer Ref"])
    },
}
