import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.maps.naming import snake_case, table_slug, unique_name
from seshat_engine.maps.types import is_valid_name


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("SalesOrderNumber", "sales_order_number"),
        ("CustomerID", "customer_id"),
        ("HTTPStatus", "http_status"),
        ("Product SKUs", "product_skus"),
        ("Tax 5%", "tax_5_pct"),
        ("Invoice #", "invoice_no"),
        ("Größe", "grosse"),
        ("NuméroÉtage", "numero_etage"),
        ("Цена товара", "tsena_tovara"),
        ("Order", "order_value"),
        ("2024 sales", "col_2024_sales"),
        ("???", "unnamed"),
    ],
)
def test_a_header_becomes_the_name_an_analyst_would_give_it(written, name):
    assert snake_case(written) == name


@given(st.text(max_size=90))
def test_any_header_gives_a_usable_name_even_when_it_is_taken(written):
    first = snake_case(written)
    second = unique_name(first, {first})
    assert is_valid_name(first)
    assert is_valid_name(second)
    assert first != second


@pytest.mark.parametrize(("name", "slug"), [("CON", "con_data"), ("com1", "com1_data"), ("2024 Sales", "t_2024_sales")])
def test_a_table_id_is_a_folder_name_on_any_system(name, slug):
    assert table_slug(name) == slug
