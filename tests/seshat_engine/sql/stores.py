"""Made-up tables that look each other up: two facts, their orders, products that own a dimension, and rates."""

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.maps.document import DEGENERATE, MEASURE, SourceMap
from seshat_engine.sql.blueprint import OtherBuild
from seshat_engine.sql.drafts import ApprovedRows
from tests.seshat_engine.dryrun.maps import CALENDAR, keep, measure, plain_map, term
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on

ITEM = {"name": "gold.dim_item", "surrogate_key": "item_sk", "attributes": ["sku", "item"]}
ROWS = {
    "products": [("P1", "Tea"), ("P2", "Cake"), ("P3", "Never sold")],
    "orders": [("1", "2024-01-31", "EUR", "3.00"), ("2", "2024-02-01", "EUR", "1.00"), ("3", "2024-02-09", "GBP", "")],
    "rates": [("EUR", "2024-01-01", "1.1"), ("EUR", "2024-02-01", "1.2"), ("GBP", "2024-02-10", "9")],
    "lines": [
        ("a", "1", "P1", "10"),
        ("b", "1", "P2", "20"),
        ("c", "2", "P1", "100"),
        ("d", "3", "P9", "5"),  # no such product, and no rate yet
        ("e", "4", "P1", "7"),  # no such order
    ],
    "returns": [("r", "2023-12-24", "P2")],
}


def take(name, silver_type, lookup, origin, placement=DEGENERATE, of=None):
    place = {"derived_from": origin, "gold_placement": placement}
    return {"name": name, "type": silver_type, "lookup": lookup, "take": of or name, **place}


def table_map(table, columns, *, lookups=(), is_fact=False, **parts):
    plain = plain_map(columns, **parts) | {"lookups": list(lookups)}
    plain["meta"]["table_id"], star = table, plain["gold_star"]
    star["fact"]["name"] = f"gold.fct_{table}"
    if not is_fact:
        names = [one["rename_to"] for one in columns if one["gold_placement"] == DEGENERATE]
        own = {"name": f"gold.dim_{table}", "surrogate_key": f"{table}_sk", "attributes": names}
        plain["gold_star"] = {"dimensions": star["dimensions"] or [own | {"natural_key": plain["meta"]["primary_key"]}]}
        for one in (one for one in columns if one["rename_to"] in names):
            one["gold_placement"] = f"dim:dim_{table}.{one['rename_to']}"
    return plain


def store_maps():
    sku, item = keep("sku", placement="dim:dim_item.sku"), take("item", "text", "product", "sku", "dim:dim_item.item")
    product = {"id": "product", "table": "products", "match": {"sku": "sku"}}
    shared = ITEM | {"lookup": "product"}
    derived = [
        take("sold_on", "date", "order", "order_no", CALENDAR),
        take("currency", "text", "order", "order_no"),
        take("freight", "numeric(12,2)", "order", "order_no"),
        take("rate", "numeric(8,4)", "fx", "order_no"),
        item,
        {"name": "usd", "formula": term("multiply", "amount", "rate")},
        {"name": "freight_share", "allocate": {"amount": "freight", "per": ["order_no"], "by": "amount"}},
    ]
    for one in derived[-2:]:
        one |= {"type": "numeric(12,2)", "derived_from": "amount", "gold_placement": MEASURE}
    as_of = {"column": "sold_on", "from": "since"}
    lines = table_map(
        "lines",
        [keep("id"), keep("order_no", "integer"), sku, measure("amount")],
        lookups=[
            {"id": "order", "table": "orders", "match": {"order_no": "id"}, "unmatched": "drop"},
            {"id": "fx", "table": "rates", "match": {"currency": "currency"}, "as_of": as_of, "unmatched": "keep"},
            product | {"unmatched": "keep"},
        ],
        is_fact=True,
        derived=derived,
        derived_measures=["usd", "freight_share"],
        dimension=shared,
    )
    lines["gold_star"]["date_dimension"] = {"name": "gold.dim_date"}
    orders = [keep("id", "bigint"), keep("sold_on", "date"), keep("currency"), keep("freight", "numeric(8,2)")]
    rates = [keep("currency"), keep("since", "date"), keep("rate", "numeric(8,4)")]
    returns = [keep("id"), keep("returned_on", "date", CALENDAR), dict(sku)]
    return {
        "products": table_map("products", [dict(sku), keep("item", placement="dim:dim_item.item")], key=["sku"]),
        "orders": table_map("orders", orders),
        "rates": table_map("rates", rates, key=["currency", "since"]),
        "lines": lines,
        "returns": table_map("returns", returns, lookups=[product], is_fact=True, derived=[item], dimension=shared),
    }


def joined_rows(folder, maps, rows):
    """For each table, its rows beside all the others'."""
    tables = {
        table: OtherTable(
            snapshot_of(folder, [one["source_name"] for one in plain["columns"]], rows[table]),
            SourceMap.from_plain(plain),
        )
        for table, plain in maps.items()
    }
    return {table: JoinedRows(one.snapshot, tables) for table, one in tables.items()}


def approved_stores(folder, maps=None, **rows):
    """By table, each after those that it looks up."""
    maps = maps or store_maps()
    return {table: approved_on(one, maps[table]) for table, one in joined_rows(folder, maps, ROWS | rows).items()}


def hashed_skus(maps):
    for table in "products", "lines", "returns":
        next(one for one in maps[table]["columns"] if one["source_name"] == "sku")["transform"] = "hmac_sha256"
    return maps


def built_as(stores, *alongside):
    """The option that says how the tables which `lines` looks up are built."""
    return {
        table: OtherBuild(digest=stores[table].sealed.digest, is_alongside=table in alongside)
        for table in ("products", "orders", "rates")
    }


def reached(stores):
    return {table: ApprovedRows(stores[table].drafts(), stores[table].snapshot) for table in built_as(stores)}


def deploy(database, stores, *tables):
    for table in tables or stores:
        database.deploy(stores[table])


def run_again(database, case):
    database.sql(case.drafts().silver_sql)
    database.sql(case.drafts().gold_sql)
