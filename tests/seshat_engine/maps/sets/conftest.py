import pytest

from seshat_engine.samples.webshop import webshop
from tests.seshat_engine.maps.sets.asking import TrialSet


@pytest.fixture(scope="session")
def shop_texts():
    return {sample.name: sample.csv_bytes().decode() for sample in webshop(200)}


@pytest.fixture(scope="session")
def shop(tmp_path_factory, shop_texts):
    return TrialSet.of(
        tmp_path_factory.mktemp("shop"),
        shop_texts,
        "order_lines.order_id > orders.order_id",
        "order_lines.product_id > products.product_id",
        "orders.customer_id > customers.customer_id",
        "orders.carrier_id > carriers.carrier_id",
        "products.category_id > categories.category_id",
        "products.supplier_id > suppliers.supplier_id",
    )
