import psycopg
import pytest

from seshat_engine.sql.checkpoint import collisions, existing_tables
from tests.seshat_engine.sql.building import approved, sales_map

SCHEMAS = "CREATE SCHEMA silver; CREATE SCHEMA gold; CREATE SCHEMA gold_sales;"


def refused(label):
    return pytest.raises(psycopg.errors.RaiseException, match=f"this map did not build {label}.\n")


@pytest.mark.parametrize(
    ("kind", "label", "collision"),
    [
        ("TABLE", "silver.sales", "replace"),
        ("TABLE", "gold.fct_sales", "replace"),
        ("TABLE", "gold.dim_item", "supersede"),
        ("TABLE", "gold_sales.dim_date", "alongside"),
        ("VIEW", "gold.dim_date", "replace"),
    ],
)
def test_a_name_that_nobody_chose_to_give_up_stops_the_build(sales, database, kind, label, collision):
    database.sql(f"{SCHEMAS} CREATE {kind} {label} AS SELECT 'theirs' AS whose")
    with refused(label):
        database.deploy(sales, collision=collision)
    assert database.sql(f"TABLE {label}") == [("theirs",)]
    assert database.sql("SELECT count(*) FROM pg_class WHERE relnamespace::regnamespace::text LIKE 'gold%'") == [
        (int(label.startswith("gold")),)
    ]


def test_only_the_chosen_table_of_the_chosen_builder_is_replaced(sales, database, tmp_path):
    web = approved(tmp_path, sales_map("web"))
    database.deploy(web)
    database.sql("COMMENT ON TABLE gold.dim_date IS 'Kept by finance'")
    own = sales.drafts().blueprint
    found = {one.label: one.builders for one in collisions(own, existing_tables(database.url, own), {})}
    assert found == {"gold.dim_item": ["web"], "gold.dim_date": [""]}
    with refused("gold.dim_date, gold.dim_item"):
        database.deploy(sales, replaces={"gold.dim_item": [""], "gold.dim_date": ["web"]})
    database.deploy(sales, replaces=found)
    with refused("gold.dim_date, gold.dim_item"):
        database.deploy(web)


def test_a_table_that_the_first_release_built_is_this_maps_own(sales, database):
    comment = f"Built by Seshat Web from the map sales, digest {'0' * 64}"
    database.sql(f"{SCHEMAS} CREATE TABLE gold.dim_item (); COMMENT ON TABLE gold.dim_item IS '{comment}'")
    database.deploy(sales)
    assert database.sql("SELECT count(*) FROM gold.dim_item") == [(3,)]
