"""A personal value that is matched against another table must stay out of that table's rows in a test, too."""

import pytest

from apps.builds.fixtures import columns_with_real_values, concealed
from seshat_engine.sql.transform_tests import TransformTest
from tests.seshat_engine.sql.stores import approved_stores, hashed_skus, store_maps, take


@pytest.fixture(scope="module")
def blueprint(tmp_path_factory):
    maps = hashed_skus(store_maps())
    maps["returns"]["derived_columns"].append(take("their_sku", "text", "product", "sku", of="sku"))
    return approved_stores(tmp_path_factory.mktemp("stores"), maps)["returns"].drafts().blueprint


def with_sku(ours, theirs):
    rows = {"given": [{"sku": ours}], "expected": [{"id": "r", "their_sku": theirs}]}
    return TransformTest(name="T", **rows, looked_up={"products": [{"sku": theirs, "item": "Tea"}]})


def test_a_typed_value_must_be_made_up_on_both_sides(blueprint):
    assert columns_with_real_values(with_sku("made-up", "made-up"), blueprint, {"sku"}, None) == []
    found = columns_with_real_values(with_sku("made-up", "real"), blueprint, {"sku"}, None)
    assert found == ["products.sku", "their_sku"]


def test_a_value_that_is_masked_later_is_replaced_on_both_sides_and_still_matches(blueprint):
    test = concealed(with_sku("real", "real"), blueprint, {"sku"})
    assert (test.given, test.expected) == ([{"sku": "made-up-1"}], [{"id": "r"}])
    assert test.looked_up == {"products": [{"sku": "made-up-1", "item": "Tea"}]}
