"""The kit's own maps declare a surrogate key by its name alone."""

from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.document import SourceMap
from tests.seshat_engine.exports.parts import exported, plain_map, sealed


def deriving(name):
    return plain_map() | {"derived_columns": [{"name": name, "type": "bigint", "derived_from": "sale_id"}]}


def test_it_is_described_as_the_row_number_that_it_is():
    named, other = (exported(sealed(document=deriving(one))).file("assumptions.md") for one in ("fct_sales_sk", "x_sk"))
    assert "numbers the surviving rows" in named
    assert "no rule that can run" not in named
    assert "no rule that can run" in other
    change, *_ = describe_changes(SourceMap.from_plain(plain_map()), SourceMap.from_plain(deriving("fct_sales_sk")))
    assert change.step == 2
    assert "numbers the surviving rows" in str(change)
