import random
from datetime import date
from decimal import Decimal

import pytest

from seshat_engine.errors import Cancelled, InputError
from seshat_engine.profile.keys import prove_key
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.progress import Progress
from seshat_engine.snapshot import new_key, temporary_snapshot, write_snapshot
from seshat_engine.source import SourcePart
from tests.samples import till_lines, wide
from tests.seshat_engine.profile.tables import column_of, profile_of, snapshot_with
from tests.seshat_engine.sources import Rows


def test_the_facts_planted_in_a_till_export_are_found():
    with temporary_snapshot(till_lines(4000)) as snapshot:
        profile = profile_snapshot(snapshot)
    assert profile.keys[0] == ["receipt_no", "line_no"]
    assert {one.formula for one in profile.identities} >= {
        "quantity * unit_price = gross_value",
        "gross_value - discount_value + tax_value = net_value",
    }
    assert ["sku", "category", "department"] in [one.levels for one in profile.hierarchies]
    pairs = {(one.code, one.label): one.codes - one.one_to_one_codes for one in profile.code_labels}
    assert pairs["branch_code", "branch_name"] == 0
    assert pairs["sku", "sku_name"] > 0
    assert [(one.column, one.copy_of) for one in profile.near_copies] == [("article_no", "sku")]
    assert [(one.column, one.markers, one.negative_not_marked) for one in profile.returns_candidates] == [
        ("line_type", ["RETURN"], 0)
    ]
    assert profile.sensitive_columns == {"member_no", "member_phone", "member_email"}


def test_an_accident_does_not_beat_the_grain():
    profile = profile_of({"price": ["1.10", "2.20", "3.30", "4.40"], "order_no": "AABB", "line": "1212"})
    assert profile.keys == [["order_no", "line"], ["price"]]


@pytest.mark.parametrize("names", [("Store", "Dept"), ("werks", "abtnr")])
def test_numbered_things_and_a_date_beat_a_unique_amount(names):
    grain = [(store, dept, f"2024-01-{day}") for store in (2, 3) for dept in (4, 5) for day in (13, 14)]
    columns = dict(zip([*names, "Date"], zip(*grain, strict=True), strict=True))
    assert profile_of({"Sales": [f"{n}.25" for n in range(8)], **columns}).keys[0] == [*names, "Date"]


def test_a_bare_invoice_column_is_an_id_whose_prefix_may_mark_returns():
    profile = profile_of({"Invoice": [*range(5000, 5019), "C5019"], "Quantity": [2] * 19 + [-2]})
    assert [(one.column, one.markers) for one in profile.returns_candidates] == [("Invoice", ["C"])]
    assert profile.columns[0].misfit_rows == 0


def test_a_rate_that_only_follows_from_others_is_not_reported_as_broken():
    nets = [round(1 + 1.37 * n, 2) for n in range(170)] + [900, 950]
    taxes = [round(net * 0.19, 2) for net in nets]
    gross = [round(net + tax, 2) for net, tax in zip(nets, taxes, strict=True)]
    found = profile_of({"net": nets, "tax": taxes, "gross": gross}).identities
    assert {one.formula for one in found} == {"net + tax = gross", "net * 0.19 = tax", "net * 1.19 = gross"}


def test_a_price_or_a_phone_number_is_not_the_code_of_a_name():
    columns = {"PU": ["1.5", "2.5", "3.5"] * 9, "Tel": ["555-0101", "555-0102", "555-0103"] * 9}
    assert profile_of(columns | {"Libellé": ["Green tea", "Black tea", "White tea"] * 9}).code_labels == []


def test_a_near_key_and_rows_per_entity_are_counted():
    profile = profile_of({"order_id": [*range(99), 5, 5]})
    assert [(one.columns, one.surplus_rows) for one in profile.near_keys] == [(["order_id"], 2)]
    assert [(one.count, one.max_rows) for one in profile.entities] == [(99, 3)]


def test_an_id_is_listed_with_its_name_however_badly_they_agree():
    profile = profile_of({"item_id": "11112222", "item_name": "abcdabcd"})
    assert {one.determinant: one.violating_values for one in profile.dependencies} == {"item_id": 2, "item_name": 4}


def test_a_key_is_named_in_any_case_unless_that_is_ambiguous(tmp_path):
    snapshot = snapshot_with(tmp_path, {"id": ["1", " 1"], "Qty": "12", "qty": "11"})
    proof = prove_key(snapshot, ["ID"])
    assert (proof.columns, proof.is_unique, proof.is_unique_after_trim) == (["id"], True, False)
    assert not prove_key(snapshot, ["qty"]).is_unique
    with pytest.raises(InputError, match="Spell it exactly"):
        prove_key(snapshot, ["QTY"])
    with pytest.raises(InputError, match="not a column"):
        prove_key(snapshot, ["sku"])


def test_an_identity_holds_within_one_cent_and_no_further():
    draw = random.Random(0)
    net = [Decimal(draw.randrange(100, 10**9)) / 100 for _ in range(200)]
    tax = [round(amount * Decimal("0.19"), 2) for amount in net]
    errors = [Decimal("0.01")] * 50 + [Decimal("-0.011")] * 7 + [0] * 142
    total = [*map(sum, zip(net, tax, errors, strict=False)), "ERROR"]
    found = profile_of({"net": net, "tax": tax, "total": total}).identities
    counts = {one.formula: (one.rows_tested, one.rows_holding) for one in found}
    assert counts["net + tax = total"] == (199, 192)
    assert counts["net * 0.19 = tax"] == (200, 200)


def test_tax_as_a_share_of_the_total_is_no_rule_that_rows_can_break():
    draw = random.Random(0)
    gross = [Decimal(draw.randrange(500, 5000)) / 100 for _ in range(195)] + [Decimal(400 + n) for n in range(5)]
    discount = [Decimal(draw.randrange(300)) / 100 for _ in gross]
    tax = [round((a - b) * Decimal("0.08"), 2) for a, b in zip(gross, discount, strict=True)]
    total = [a - b + c for a, b, c in zip(gross, discount, tax, strict=True)]
    found = profile_of({"gross": gross, "discount": discount, "tax": tax, "total": total}).identities
    assert [one.formula for one in found] == ["gross - discount + tax = total"]


def test_adding_zero_or_multiplying_by_one_is_no_identity():
    amounts = range(2, 60)
    assert not profile_of({"a": amounts, "b": amounts, "fee": [0] * 58, "qty": [1] * 58}).identities


def test_returns_are_compared_with_the_sign():
    profile = profile_of({"InvoiceNo": ["1", "2", "3", "4", "C5", "C6"], "qty": [1, 1, -1, -1, -1, 1]})
    (found,) = profile.returns_candidates
    assert (found.markers, found.rows, found.marked_not_negative, found.negative_not_marked) == (["C"], 2, 1, 2)


def test_free_text_never_becomes_a_returns_marker():
    assert not profile_of({"note": ["refund to Ada Example", "ok"]}).returns_candidates


@pytest.mark.parametrize(
    ("last", "month", "is_partial"),
    [("2024-02-29", date(2024, 2, 1), False), ("2024-02-28", date(2024, 1, 1), True), ("2024-01-20", None, True)],
)
def test_a_month_is_partial_if_the_data_ends_before_it_does(last, month, is_partial):
    columns = {"ship_date": ["2024-01-09"] * 3, "order_date": ["2024-01-05", last, "9999-12-31"]}
    fresh = profile_of(columns).freshness[0]
    assert (fresh.column, fresh.last_complete_month, fresh.last_month_is_partial) == ("order_date", month, is_partial)


def test_faults_in_the_writing_are_counted():
    column = column_of("shop", ["Café", "Café", "CAFÉ", "Cafe", "CafÃ©", " Café", "a\u200bb", "SÃO PAULO", "Âge"])
    assert (column.case_variant_rows, column.mojibake_rows, column.hidden_whitespace_rows) == (1, 1, 2)
    assert [[one.value for one in group] for group in column.values.spellings] == [["Café", "CAFÉ", "Cafe"]]


def test_shapes_hide_letters_of_every_script():
    shapes = column_of("ref", ["ABC-1234", "ÄÖÜ-5678", "чай"]).values.shapes
    assert [(one.value, one.count) for one in shapes] == [("AAA-9999", 2), ("aaa", 1)]


def test_an_outlier_is_counted_and_does_not_flatten_the_histogram():
    column = column_of("qty", [*range(1, 41), 99999])
    assert (column.outlier_rows, column.values.maximum) == (1, "99999")
    assert [(one.low, one.high, one.count) for one in column.values.histogram][-1] == ("39", "40", 2)


def test_differences_between_folded_files_are_named(tmp_path):
    source = Rows(["sold", "note"], [("2024-01-13", "x")] * 5 + [("13/02/2024", None)] * 5)
    parts = [SourcePart(name="jan", row_count=5), SourcePart(name="feb", row_count=5, absent_columns=["note"])]
    source.info = source.info.model_copy(update={"parts": parts})
    profile = profile_snapshot(write_snapshot(source, tmp_path / "folded", new_key()))
    assert {(one.part, one.column) for one in profile.part_differences} == {
        ("jan", "sold"),
        ("feb", "sold"),
        ("feb", "note"),
    }


def test_a_wide_table_is_profiled_whole():
    with temporary_snapshot(wide(200, 300)) as snapshot:
        profile = profile_snapshot(snapshot)
    assert [column.missing_count is not None for column in profile.columns] == [True] * 300
    assert profile.keys


def test_a_table_without_rows_has_no_findings():
    profile = profile_of({"id": [], "qty": []}, pk=["id"])
    assert (profile.row_count, profile.keys, profile.pk.is_unique, profile.columns[0].missing_pct) == (0, [], False, 0)


def test_a_profile_can_be_cancelled_between_columns():
    class Impatient(Progress):
        def report(self, stage, done=0, total=None):
            if done == 1:
                raise Cancelled

    with pytest.raises(Cancelled):
        profile_of({"a": "12", "b": "12"}, progress=Impatient())
