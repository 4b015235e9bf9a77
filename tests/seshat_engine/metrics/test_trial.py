from decimal import Decimal

import pytest

from seshat_engine.errors import InputError
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.comparison import Reference, ReferenceFigure, Tolerance
from seshat_engine.metrics.evaluate import evaluate
from seshat_engine.metrics.reconcile import reconcile
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.trial import MapTrial, try_map
from tests.seshat_engine.metrics.shop import NET, ROWS, SILVER, Sale, clause, formula, shop_map, term
from tests.seshat_engine.sources import snapshot_of

NEW = ROWS[0]._replace(id="new")


def without(name):
    kept = [one for one in Sale._fields if one != name]
    return {"header": kept, "rows": [[getattr(sale, one) for one in kept] for sale in ROWS]}


@pytest.fixture
def tried(tmp_path):
    def on(rows=ROWS, header=Sale._fields, plain=None):
        return try_map(snapshot_of(tmp_path, header, rows), SourceMap.from_plain(plain or shop_map()))

    return on


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"rows": [*ROWS, NEW._replace(amount="$5.00")]}, "does not fit"),
        ({"rows": [*ROWS, NEW._replace(amount="5.001")]}, "would be rounded"),
        ({"rows": [*ROWS, NEW._replace(store="NO STORE")]}, "sentinel"),
        ({"rows": [*ROWS, NEW._replace(sold_at="")]}, "feeds the calendar"),
        ({"rows": [*ROWS, ROWS[0]._replace(amount="1.00")]}, "the key (id) repeats"),
        ({"plain": shop_map(fan_out=None)}, "several values"),
        ({"rows": [NEW._replace(mode="test")]}, "no row that the map keeps"),
        (without("mode"), "which a filter needs"),
        (without("id"), "which the key needs"),
        (without("sold_at"), "which the calendar needs"),
    ],
)
def test_whatever_could_falsify_any_number_is_a_fault(tried, data, words):
    assert words in " ".join(tried(**data).faults)


def test_a_column_that_comes_or_goes_is_no_fault_unless_it_decides_which_rows_are_copies(tried):
    wider = {"header": [*Sale._fields, "Ann Lee"], "rows": [[*sale, "x"] for sale in ROWS]}
    assert [tried(), tried(**wider), tried(**without("store")), tried(**without("buyer"))] == [
        MapTrial(),
        MapTrial(new_columns=1),
        MapTrial(missing=["store"]),
        MapTrial(),
    ]
    numbered = shop_map()
    numbered["derived_columns"].append({"name": "occurrence", "type": "integer", "generate": "occurrence"})
    numbered["meta"]["primary_key"].append("occurrence")
    assert "exact duplicates" in tried(plain=numbered, **wider).faults[0]


@pytest.mark.parametrize(
    ("gone", "query"),
    [
        ("store", Query(formula=NET, breakdown="store")),
        ("store", Query(formula=NET, where=[clause("store", "known")])),
        ("qty", Query(formula=formula(term("sum", "amount"), term("sum", "qty")))),
        ("order_no", Query(formula=formula(term("count", None, clause("is_return", "is", "true"))))),
        ("item", Query(formula=NET, breakdown="category")),  # the key of its dimension
    ],
)
def test_only_what_needs_a_missing_column_fails_and_it_names_the_column(star_with, gone, query):
    star = star_with(**without(gone))
    with pytest.raises(InputError, match=f"no column .{gone}."):
        evaluate(star, query)
    net = sum(Decimal(sale.amount) for sale in SILVER)
    assert evaluate(star, Query(formula=NET)).total.value == net
    reference = Reference(entries=[ReferenceFigure(value=net + 1)])
    assert reconcile(star, NET, reference, Tolerance(), star.fields).diagnosis.unexplained == 1
