"""A small made-up table whose map raises every kind of question."""

import ast
from pathlib import Path

from seshat_engine.maps import formulas, questions
from seshat_engine.maps.document import DEGENERATE, MEASURE
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import columns, derive, filters, grain, keep

HEADER = [
    *("Receipt", "Product ID", "Product Name", "Sold On", "Shipped On", "Due", "Transaction Type", "Qty", "Unit Price"),
    *("Total", "Coupon", "Store Code", "Store Name", "Store Town", "Channel", "Customer Ref", "Tip"),
    "Freight",
]


def _row(n):
    is_return, product, store = n % 10 == 3, n % 12, n * 7 % 5
    qty, price = (1 + n * 5 % 7) * (-1 if is_return else 1), 2.25 + n * 3 % 11
    return [
        f"R{n // 2:03}",
        f"P{product}",
        "Renamed" if n in (88, 100) else f"Thing {product}",
        "9999-12-31" if n == 50 else f"2024-{1 + n // 28:02}-{1 + n % 28:02}",
        f"2024-{2 + n // 28:02}-{1 + n * 3 % 28:02}",
        f"{1 + n % 11:02}/{1 + n * 5 % 12:02}/2024",
        "Return" if is_return else "Sale",
        str(qty),
        "" if n % 13 == 5 else f"{price:.2f}",
        f"{qty * price:.2f}",
        ("Y", "N", "", "N")[n // 3 % 4],
        f"S{store}",
        f"Shop {store}",
        f"Town {store % 3}",
        ("web", "till", "", "phone", "web", "till", "web")[n % 7],
        f"C{n * 11 % 37:03}",
        "" if n % 4 else f"{n % 9}.50",
        f"{n // 2 * 7 % 23}.90",
    ]


ROWS = [_row(n) for n in (*range(110), 7, 14, 15)]
CSV = "\n".join(",".join(row) for row in (HEADER, *ROWS)).encode()


def kinds_in_the_code():
    """The start of the key of each question that the engine can build."""
    trees = [ast.parse(path.read_text()) for path in Path(questions.__file__).parent.glob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    built = [call for call in calls if getattr(call.func, "id", "") == "RaisedQuestion"]
    keys = [ast.unparse(one.value) for call in built for one in call.keywords if one.arg == "key"]
    return {kind_of(key.removeprefix("f").strip("'\"")) for key in keys}


def kind_of(key):
    return key.partition(":")[0]


def asking_everything(profile, source_map):
    for edit, *arguments in [
        (grain.set_key, ["Receipt", "Product ID"]),
        (keep.drop, ["Store Code"]),
        (keep.keep, ["Product ID", "Product Name", "Store Name", "Store Town", "Unit Price"]),
        (edits.place, ["Product ID", "Product Name"], "dim:dim_product"),
        (edits.place, ["Store Name", "Store Town"], "dim:dim_shop"),
        (edits.place, ["Channel"], "dim:dim_channel"),
        (edits.place, ["Sold On"], layout.CALENDAR),
        (edits.place, ["Shipped On"], DEGENERATE),
        (edits.place, ["Freight"], MEASURE),
        (edits.remedy_fan_out, "dim_product", "Product Name", "commonest"),
        (columns.set_missing, ["Tip"], "fill", "0"),
        (derive.add_rollup, "region", "Store Town", {"Town 0": "North", "Town 1": "South"}, "The area manager"),
        (filters.take_offer, "duplicates"),
    ]:
        source_map = edit(profile, source_map, *arguments)
    return derive.fill_from(profile, source_map, "Unit Price", formulas.parse("total / qty", source_map))
