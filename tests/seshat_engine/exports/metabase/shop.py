"""A made-up table with every awkward thing in it, and each kind of definition over it."""

import itertools

import yaml

from seshat_engine.exports.metabase import metabase_files
from seshat_engine.exports.metabase.dashboards import DashboardCard, MetabaseDashboard
from seshat_engine.exports.metabase.definitions import MetabaseDefinition
from seshat_engine.metrics.definitions import Clause, Measure, MeasureTerm, Metric, MetricFormula, Segment
from tests.seshat_engine.dryrun.maps import CALENDAR, drop, keep, measure, plain_map, when
from tests.seshat_engine.sql.building import approved

ODD = "[[a]] {{b}} 'c' ?"
HEADER = ["id", "day", "item", "category", "store", "qty", "amount", "mail"]
ROWS = [
    ("1", "2024-01-30T23:30:00", "Tea", "Drinks", "North", "2", "5.00", "zelda@example.com"),
    ("2", "2024-01-31T23:30:00", "Cake", "Food", "", "1", "3.25", "yusuf@example.com"),
    ("3", "2024-02-02T08:00:00", "Tea", "", "South", "", "10.00", ""),
    ("4", "2024-02-03T08:00:00", "", "Food", "North", "1", "-7.50", None),
    ("5", "2024-02-03T08:00:00", "Cake", "Food", "odd", "3", "", "xena@example.com"),
    ("6", "2024-03-04T08:00:00", "Cake", "Food", ODD + "!", "1", "3.25", "wim@example.com"),
    ("7", "2024-03-05T08:00:00", "Cake", "Food", "South", "4", "13.00", ""),
]
CLAUSES = {
    "north": Clause(column="store", test="is", values=["North", ODD]),
    "not north": Clause(column="store", test="is_not", values=["North"]),
    "not food": Clause(column="category", test="is_not", values=["Food"]),
    "no store": Clause(column="store", test="unknown"),
    "a store": Clause(column="store", test="known"),
    "no category": Clause(column="category", test="unknown"),
    "big": Clause(column="amount", test="above", values=["3.25"]),
    "small": Clause(column="amount", test="at_most", values=["3.25"]),
    "early": Clause(column="day", test="below", values=["2024-02-01"]),
    "late": Clause(column="day", test="at_least", values=["2024-02-03"]),
}
AGGREGATED = [("count", None), ("count", "store"), ("count_distinct", "store"), ("sum", "amount")]
AGGREGATED += [("average", "qty"), ("min", "amount"), ("max", "amount")]


def approved_shop(folder, table="shop"):
    columns = [
        keep("id"),
        keep("day", "timestamptz", CALENDAR, time_zone="America/New_York"),
        keep("item", placement="dim:dim_item.item"),
        keep("category", placement="dim:dim_item.category"),
        keep("store", missing_policy="sentinel:'UNKNOWN'", value_map=[{"from": "odd", "to": ODD}]),
        measure("qty", "integer"),
        measure("amount"),
        drop("mail", pii=True, reason="Personal."),
    ]
    plain = plain_map(columns, filters=[[when("store", "one_of", values=[ODD + "!"])]])
    plain["row_filters"][0]["reason"] = f"It's {ODD}"
    plain["meta"] |= {"table_id": table, "grain": "one row = one sale"}
    plain["gold_star"]["fact"]["name"] = f"gold.fct_{table}"
    return approved(folder, plain, HEADER, ROWS)


def definitions():
    """All of them, and each metric's formula by its name."""
    defined = [MetabaseDefinition(key=key, name=key, body=Segment(where=[clause])) for key, clause in CLAUSES.items()]
    formulas = {}

    def add(name, formula, **body):
        formulas[name] = formula.model_copy(update={"time_column": "day"})
        defined.append(MetabaseDefinition(key=f"metric {name}", name=name, body=Metric(time_column="day", **body)))

    for (aggregation, column), segment in itertools.product(AGGREGATED, [None, *CLAUSES]):
        name, flip = f"{aggregation} {column} {segment}", segment == "small"
        body = {"aggregation": aggregation, "column": column, "flip_sign": flip}
        defined.append(MetabaseDefinition(key=name, name=name, body=Measure(**body, segment=segment)))
        add(name, MetricFormula(top=MeasureTerm(**body, where=[CLAUSES[segment]] if segment else [])), measure=name)
    top, bottom = "sum amount big", "count None None"
    ratio = MetricFormula(
        top=formulas[top].top, bottom=formulas[bottom].top, where=[CLAUSES["a store"]], is_percent=True
    )
    add("ratio", ratio, measure=top, per=bottom, segment="a store", is_percent=True)
    return defined, formulas


def dashboard(metric="metric ratio"):
    kinds = ["figure"] * 5 + ["trend"] + ["breakdown"] * 3
    panels = [
        DashboardCard(
            key=f"card {n}", title="Same title", kind=kind, metric=metric, by="store" if kind == "breakdown" else ""
        )
        for n, kind in enumerate(kinds)
    ]
    return MetabaseDashboard(
        key="board", name="نظرة عامة", description="At postgresql://me:hunter2@db/x", panels=panels
    )


def few_definitions():
    wanted = {"big", "a store", "sum amount big", "count None None", "metric ratio"}
    return [one for one in definitions()[0] if one.key in wanted]


def files_of(case, defined=None, published=None, **options):
    defined = few_definitions() if defined is None else defined
    published = [dashboard()] if published is None else published
    return metabase_files(case.drafts().blueprint, "Our warehouse", defined, published, **options)


def read(files, model=None):
    documents = [yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) for text in files.values()]
    return [one for one in documents if model in (None, one["serdes/meta"][0]["model"])]
