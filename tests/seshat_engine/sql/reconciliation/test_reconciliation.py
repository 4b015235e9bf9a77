from decimal import Decimal

import pytest

from seshat_engine.errors import InputError, SourceUnavailable
from seshat_engine.exports.verify import verify
from seshat_engine.progress import Progress
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import (
    AmountTolerance,
    GapAcceptance,
    GapExplanation,
    ReconciliationResult,
    state_of,
)
from seshat_engine.sql.reconciliation.report import render_report
from tests.seshat_engine.exports.parts import DAY, exported, write
from tests.seshat_engine.sql.building import approved
from tests.warehouse import READER


def in_both(change):
    return ";".join(change.format(table) for table in ("silver.sales", "gold.fct_sales"))


@pytest.fixture
def run(warehouse, database, sales):
    """Reconciles as a role that can only read, after a change to the deployed tables."""
    blueprint = database.deploy(sales).blueprint
    database.sql("GRANT USAGE ON SCHEMA bronze, silver, gold TO reader")
    database.sql("GRANT SELECT ON ALL TABLES IN SCHEMA bronze, silver, gold TO reader")

    def after(change="", amount="0", **options):
        database.sql(change)
        url = database.url.replace("postgres@", f"{READER}@")
        return reconcile(url, blueprint, AmountTolerance(amount=Decimal(amount)), **options)

    return after


def test_a_sound_build_matches_in_every_window(run):
    found = run()
    assert state_of(found) == "matched"
    assert [(w.label, w.source, w.accepted, w.rejected, w.silver, w.gold) for w in found.windows] == [
        ("2024-01", 2, 2, 0, 2, 2),
        ("2024-02", 4, 2, 2, 2, 2),
    ]
    assert "| `amount` | Total | 25.75 | 25.75 | 25.75 | 0.00 |" in render_report(found)
    assert ReconciliationResult.model_validate(found.to_plain()).evidence_hash == found.evidence_hash


@pytest.mark.parametrize(
    ("change", "checks"),
    [
        (in_both("DELETE FROM {} WHERE sale_id = 'S1'"), {"rows", "keys", "totals"}),
        (in_both("UPDATE {} SET qty = qty + CASE sale_id WHEN 'S1' THEN 1 WHEN 'S2' THEN -1 ELSE 0 END"), {"totals"}),
        (in_both("UPDATE {} SET sale_id = 'S9' WHERE sale_id = 'S1'"), {"keys", "totals"}),
        ("UPDATE gold.fct_sales SET item_sk = -1 WHERE sale_id = 'S1'", {"checksums"}),
        ("UPDATE gold.fct_sales SET date_sk = 20240131 WHERE sale_id = 'S1'", {"checksums"}),
        ("UPDATE gold.dim_item SET category = 'Food' WHERE item = 'Tea'", {"checksums"}),
        ("UPDATE gold.fct_sales SET item_sk = 7 WHERE item_sk = -1", {"orphans"}),
        ("DELETE FROM gold.dim_date WHERE date_sk = 20240201", {"calendar"}),
        ("INSERT INTO bronze.sales VALUES ('S7', 'soon', 'Tea', 'Drinks', '1', '1')", {"rows"}),
    ],
)
def test_each_kind_of_gap_is_found_and_shows_no_value(run, change, checks):
    found = run(change)
    assert {gap.check for gap in found.gaps} == checks
    assert state_of(found) == "unexplained"
    assert not any(value in found.model_dump_json() for value in ("S1", "Tea", "soon"))


def test_the_tolerance_covers_amounts_only(run):
    assert run("UPDATE gold.fct_sales SET amount = amount + 0.01", amount="0.02").gaps == []
    assert {gap.check for gap in run(amount="0.01").gaps} == {"totals"}
    assert run("DELETE FROM gold.fct_sales WHERE sale_id = 'S1'", amount="1000").gaps


def test_all_layers_are_read_in_one_snapshot(run, database, sales):
    class Meddling(Progress):
        def __init__(self, sql):
            self.sql = sql

        def report(self, stage, done=0, total=None):
            if stage == "Comparing silver with gold":
                database.sql(self.sql)

    assert run(progress=Meddling("DELETE FROM gold.fct_sales")).gaps == []
    granted = "GRANT SELECT ON ALL TABLES IN SCHEMA gold TO reader"
    with pytest.raises(SourceUnavailable, match="built again"):
        run(progress=Meddling(sales.drafts().gold_sql + granted))


def test_it_says_when_the_drafts_are_not_deployed_or_are_of_another_digest(run, database, tmp_path):
    later = approved(tmp_path, revision=2).drafts().blueprint
    assert {gap.check for gap in reconcile(database.url, later, AmountTolerance()).gaps} == {"tables"}
    with pytest.raises(InputError, match=r"has no gold\.dim_item"):
        run("DROP TABLE gold.dim_item")


def test_a_gap_is_explained_then_accepted_and_the_filled_report_is_exported(run, sales, tmp_path):
    found = run("DELETE FROM silver.sales WHERE sale_id = 'S1'")
    why, accepted = (
        GapExplanation(by="Ana Example", on=DAY, text="A late | load."),
        GapAcceptance(by="Gil Example", on=DAY),
    )
    assert [state_of(found, *people) for people in ((None, accepted), (why, None), (why, accepted))] == [
        "unexplained",
        "explained_pending_approval",
        "accepted_by_authority",
    ]
    report = render_report(found, why, accepted)
    assert "A late &#124; load." in report
    write(tmp_path, exported(sales.sealed, reconciliation_report=report).files)
    assert verify(tmp_path).problems == []
    write(tmp_path, {"mappings/sales/reconciliation-report.md": report.replace("accepted_by_authority", "matched")})
    assert verify(tmp_path).problems == ["mappings/sales/reconciliation-report.md differs from what was approved."]
