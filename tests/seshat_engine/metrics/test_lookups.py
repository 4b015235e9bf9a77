"""Metrics on columns that are taken from other tables."""

from decimal import Decimal

import pytest

from seshat_engine.dryrun.joined import JoinedRows
from seshat_engine.errors import InputError
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.comparison import Reference, ReferenceFigure, Tolerance
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.evaluate import evaluate
from seshat_engine.metrics.fields import Fields, LookedUpMap
from seshat_engine.metrics.reconcile import reconcile
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.star import star_of
from seshat_engine.metrics.trial import try_map
from tests.seshat_engine.metrics.joined import ROWS, joined_maps
from tests.seshat_engine.metrics.shop import ALL, cells_by_name, clause, term
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.stores import approved_stores, joined_rows, take

AMOUNT = MetricFormula.sum_of("amount", "sold_on")
STAR = "gold.fct_lines JOIN gold.dim_item USING (item_sk) JOIN gold.dim_date USING (date_sk)"


def lines_of(folder, maps=None, **rows):
    maps = maps or joined_maps()
    return joined_rows(folder, maps, ROWS | rows)["lines"], SourceMap.from_plain(maps["lines"])


def fields_of(maps, **masked):
    others = {table: LookedUpMap(SourceMap.from_plain(plain), masked.get(table, ())) for table, plain in maps.items()}
    return Fields(*others["lines"], looked_up=others)


def test_a_grid_of_taken_columns_and_a_shared_dimension_equals_gold(tmp_path, database):
    tables = approved_stores(tmp_path, joined_maps(), **ROWS)
    for case in tables.values():
        database.deploy(case)
    with star_of(tables["lines"].snapshot, SourceMap.from_plain(joined_maps()["lines"])) as star:
        for measure, attribute in (("amount", "item"), ("freight_share", "sku")):
            query = Query(formula=MetricFormula.sum_of(measure, "sold_on"), period="month", by=["country", attribute])
            axes = f"date_trunc('month', full_date)::date, nullif(country, 'NOWHERE'), dim_item.{attribute}"
            found = database.sql(f"SELECT {axes}, sum({measure}), count(*) FROM {STAR} GROUP BY 1, 2, 3")
            cells = {key: one for key, one in cells_by_name(evaluate(star, query)).items() if ALL not in key}
            assert cells == {row[:3]: row[3:] for row in found}
        filters = [clause("country", "is", "Peru"), clause("country", "unknown"), clause("sku", "unknown")]
        assert [evaluate(star, Query(formula=AMOUNT, where=[one])).total.value for one in filters] == [30, 1005, 5]
        assert evaluate(star, Query.overall(AMOUNT)).passed


def test_another_tables_rows_are_never_answered_from_the_cache(tmp_path):
    for country in ("Peru", "Fiji"):
        with star_of(*lines_of(tmp_path, customers=[("C1", country)])) as star:
            assert evaluate(star, Query(formula=AMOUNT, breakdown="country")).parts[0].label == country


def test_an_orders_amount_is_never_summed_on_its_lines_and_its_average_is_flagged():
    fields = fields_of(joined_maps())
    with pytest.raises(InputError, match=r"taken from orders.*Spread it"):
        fields.require_term(term("sum", "freight"))
    for allowed in (term("sum", "freight_share"), term("max", "freight"), term("average", "freight")):
        fields.require_term(allowed)
    assert "not once for each row of orders" in fields.overcounting([term("average", "freight")], [])
    assert not fields.overcounting([term("sum", "freight_share"), term("max", "freight")], [])


@pytest.mark.parametrize("personal", [{"pii": True}, {"transform": "hmac_sha256"}])
def test_a_personal_id_is_withheld_and_what_it_finds_is_not(personal):
    maps = joined_maps(**personal)
    copy = {"name": "initial", "derived_from": "id", "reads": "customer_no", "substring": {"start": 1, "length": 1}}
    maps["lines"]["derived_columns"].append(copy)
    fields = fields_of(maps)
    assert "country" in fields.breakdowns
    for name in ("customer_no", "initial"):
        with pytest.raises(InputError, match="personal data"):
            fields[name]


def test_our_personal_id_is_not_had_by_taking_it_back():
    maps = joined_maps()
    maps["lines"]["columns"][1]["pii"] = True
    maps["lines"]["derived_columns"].append(take("again", "text", "order", "id", of="order_no"))
    assert {"sold_on", "again", "order_no"} & fields_of(maps).by_name.keys() == {"sold_on"}


def test_what_is_masked_there_or_comes_from_an_unknown_table_is_withheld():
    maps = joined_maps()
    assert fields_of(maps).by_name.keys() - fields_of(maps, customers=["country"]).by_name.keys() == {"country"}
    assert set(Fields(SourceMap.from_plain(maps["lines"])).by_name) == {"id", "order_no", "sku", "amount"}


def test_a_gap_is_traced_to_the_rows_that_a_lookup_drops(tmp_path):
    reference = Reference(entries=[ReferenceFigure(value=Decimal(1142))])
    with star_of(*lines_of(tmp_path)) as star:
        comparison = reconcile(star, AMOUNT, reference, Tolerance(size=Decimal(0)), star.fields)
    assert "The rows that the lookup order does not match" in comparison.diagnosis.model_dump_json()


@pytest.mark.parametrize(
    ("order", "fault"),
    [
        (("5", "2024-03-01", "C1", "1.00", "many"), None),  # which no lookup reads
        (("5", "soon", "C1", "1.00", "1"), 'In orders: "sold_on" does not fit date'),
        (("4", "2024-03-01", "C1", "1.00", "1"), "needs one row of orders"),
    ],
)
def test_newer_rows_of_another_table_are_tried_as_far_as_they_are_relied_on(tmp_path, order, fault):
    trial = try_map(*lines_of(tmp_path, orders=[*ROWS["orders"], order]))
    assert fault in trial.faults[0] if fault else trial.runs


def test_a_fault_two_lookups_away_is_found(tmp_path):
    maps = joined_maps()
    maps["orders"]["lookups"] = [{"id": "buyer", "table": "customers", "match": {"customer_no": "customer_no"}}]
    assert try_map(*lines_of(tmp_path, maps)).runs
    maps["orders"]["derived_columns"].append(take("land", "text", "buyer", "order_no", of="country"))
    maps["lines"]["derived_columns"].append(take("land", "text", "order", "order_no"))
    assert 'In orders: The lookup "buyer" finds no row of customers' in try_map(*lines_of(tmp_path, maps)).faults[0]


def test_a_matched_column_that_is_gone_is_named_even_if_it_is_hashed(tmp_path):
    maps = joined_maps()
    for table in ("products", "lines"):
        next(one for one in maps[table]["columns"] if one["source_name"] == "sku")["transform"] = "hmac_sha256"
    rows, source_map = lines_of(tmp_path, maps)

    def without(name):
        header = [one["source_name"] for one in maps["lines"]["columns"]]
        kept = [place for place, one in enumerate(header) if one != name]
        first, *rest = ([row[place] for place in kept] for row in (header, *ROWS["lines"]))
        return JoinedRows(snapshot_of(tmp_path, first, rest), rows.tables)

    assert "which a lookup needs" in try_map(without("order_no"), source_map).faults[0]
    trial = try_map(without("sku"), source_map)
    assert (trial.faults, trial.missing) == ([], ["sku"])
    with star_of(without("sku"), source_map) as star:
        assert evaluate(star, Query(formula=AMOUNT, breakdown="country")).total.value == 1135
        with pytest.raises(InputError, match='no column "sku"'):
            evaluate(star, Query(formula=AMOUNT, breakdown="item"))
