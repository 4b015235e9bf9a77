"""Reconciling a table that looks up others."""

import pytest

from seshat_engine.errors import InputError
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from seshat_engine.sql.reconciliation.report import render_report
from tests.seshat_engine.sql.stores import approved_stores, deploy, hashed_skus, reached, run_again, store_maps


def reconciled(database, stores, table="lines"):
    blueprint = stores[table].drafts().blueprint
    others = {name: one for name, one in reached(stores).items() if name in blueprint.looked_up}
    return reconcile(database.url, blueprint, AmountTolerance(), snapshot=stores[table].snapshot, others=others)


def messages(found):
    return " ".join(gap.message for gap in found.gaps)


@pytest.mark.parametrize("change", [dict, hashed_skus])
def test_a_deployed_star_matches_and_a_wrong_taken_value_does_not(database, tmp_path, change):
    stores = approved_stores(tmp_path, change(store_maps()))
    database.sql("SET seshat.hash_key = 'made up'")
    deploy(database, stores)
    found = reconciled(database, stores)
    assert found.gaps == reconciled(database, stores, "returns").gaps == []
    counts = [(one.id, one.matched, one.unmatched) for one in found.lookups]
    assert counts == [("order", 4, 1), ("fx", 3, 1), ("product", 3, 1)]
    assert "| `fx` | `silver.rates` | 3 | 1 | 3 | 1 |" in render_report(found)

    database.sql("UPDATE silver.lines SET item = 'Jam' WHERE id = 'a'")
    database.sql("UPDATE gold.fct_lines SET item_sk = -1 WHERE id = 'c'")
    assert [(gap.window, gap.message) for gap in reconciled(database, stores).gaps] == [
        ("2024-01", "Silver differs from the source in the values of 1 row."),
        ("2024-02", "Gold differs from silver in the values of 1 row."),
    ]


def test_a_looked_up_table_that_has_moved_or_is_half_loaded_is_a_gap(database, stores):
    deploy(database, stores)
    database.sql("DELETE FROM bronze.products WHERE sku = 'P2'")
    run_again(database, stores["products"])
    said = messages(reconciled(database, stores, "returns"))
    assert "Lookup product finds no match in silver.products for 1 row." in said
    assert "Fact rows with no match in gold.dim_item: 1." in said

    run_again(database, stores["lines"])
    assert messages(reconciled(database, stores)) == (
        "products is looked up. Bronze has 2 rows, and the approved upload has 3."
    )
    database.land(stores["products"])
    assert "silver.products has 2 rows, and its upload gives 3" in messages(reconciled(database, stores))
    database.sql(f"COMMENT ON TABLE silver.rates IS 'Built by Seshat Web from the map rates, digest {'0' * 64}'")
    assert "silver.rates was built from another digest" in messages(reconciled(database, stores))


def test_nothing_is_compared_without_a_table_to_look_rows_up_in(database, stores):
    deploy(database, stores)
    for change, cause in (
        ("DROP CONSTRAINT rates_pkey; INSERT INTO silver.rates TABLE silver.rates", "repeats 3 values of currency and"),
        ("DROP rate", r"silver\.rates has no column rate"),
        ("RENAME TO gone", r"The warehouse has no silver\.rates"),
    ):
        database.sql(f"ALTER TABLE silver.rates {change}")
        with pytest.raises(InputError, match=cause):
            reconciled(database, stores)
