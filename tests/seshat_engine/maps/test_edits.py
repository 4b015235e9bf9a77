from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.errors import InputError
from seshat_engine.maps import formulas
from seshat_engine.maps.defaults import departures
from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.editing import explain_deviation
from seshat_engine.maps.rules import describe_term
from seshat_engine.maps.star import edits, fan_out
from seshat_engine.maps.star.layout import places
from seshat_engine.maps.steps import columns, derive, derive_offers, filters, grain, keep, personal
from seshat_engine.maps.value_pairs import pairs_from_rows, split_lines
from seshat_engine.profile.model import Identity
from tests.examples import examples
from tests.seshat_engine.maps.tables import choose, deviations


def test_a_rename_follows_into_the_key_and_the_star_and_is_no_deviation(office):
    renamed = columns.rename(office.profile, office.map, "Line ID", "line")
    renamed = columns.rename(office.profile, renamed, "SKU", "article")
    assert renamed.meta.primary_key == renamed.gold_star.fact.business_key == ["line"]
    assert renamed.column("SKU").gold_placement == "dim:dim_sku.article"
    assert (office.blockers(renamed), renamed.defaults) == (set(), office.map.defaults)


def test_a_dropped_key_part_is_explained_and_restored_under_its_name(till):
    renamed = columns.rename(till.profile, till.map, "line_no", "position")
    dropped = keep.drop(till.profile, renamed, ["line_no"])
    assert grain.key_state(till.profile, dropped).dropped == ["line_no"]
    assert "key_dropped" in till.blockers(dropped)
    restored = grain.set_key(till.profile, dropped, grain.key_state(till.profile, dropped).columns)
    assert (restored.meta.primary_key, till.blockers(restored)) == (["receipt_no", "position"], set())


def test_a_restored_id_leads_its_dimension_again(office):
    restored = keep.keep(office.profile, keep.drop(office.profile, office.map, ["SKU"]), ["SKU"])
    assert restored.to_plain() == office.map.to_plain()


def test_a_surrogate_keeps_the_natural_key_in_silver_only(till):
    numbered = grain.use_surrogate(till.profile, till.map, True)
    assert numbered.gold_star.fact.business_key == numbered.derived_columns[0].name == "fct_till_lines_sk"
    assert numbered.meta.primary_key == ["receipt_no", "line_no"]
    assert (numbered.column("receipt_no").silver_only, till.blockers(numbered)) == (True, set())
    assert places(grain.use_surrogate(till.profile, numbered, False)) == places(till.map)


def test_a_key_that_holds_money_gets_a_surrogate_so_that_the_money_is_still_summed(shop):
    keyed = grain.set_key(shop.profile, shop.map, ["Sale Date", "Total"])
    assert keyed.gold_star.fact.business_key == "fct_shop_sales_sk"
    assert keyed.gold_star.fact.additive_money_measures == ["total"]
    with pytest.raises(InputError, match="Keep the surrogate"):
        grain.use_surrogate(shop.profile, keyed, False)


def test_a_table_without_a_key_is_numbered_on_its_owners_answer(web):
    keyed = grain.set_key(web.profile, web.map, ["invoice_ref", "article_code"])
    question = web.questions(keyed)["repeats"]
    assert (question.owner, web.blockers(keyed)) == ("data_owner", {"key_not_unique"})
    numbered = choose(question, "number", keyed)
    assert (web.blockers(numbered), web.run(numbered).silver_rows) == (set(), 1200)
    assert "cannot detect a double load" in deviations(numbered)["RC2"].reason
    assert web.run(choose(question, "drop_duplicates", keyed)).dropped_rows == web.profile.duplicate_rows > 0


@pytest.mark.parametrize("remedy", fan_out.REMEDIES)
def test_each_remedy_mends_a_fan_out(office, remedy):
    broken = edits.place(office.profile, office.map, ["Product"], "dim:dim_sku")
    assert office.blockers(broken) == {"dimension_fan_out"}
    mended = edits.remedy_fan_out(office.profile, broken, "dim_sku", "Product", remedy)
    assert [(one.members, one.remedy) for one in fan_out.fan_outs(office.profile, mended)] == [(5, remedy)]
    assert office.blockers(mended) == set()
    assert ("fan_out:SKU" in office.questions(mended)) == (remedy in ("latest", "commonest"))


def test_dates_swap_the_calendar_or_take_a_role(office):
    swapped = edits.place(office.profile, office.map, ["Shipped"], "calendar")
    roles = edits.add_date_dimension(office.profile, swapped, "Ordered")
    assert (places(swapped)["ordered"], places(roles)["ordered"]) == ("degenerate_dim", "dim:dim_ordered")
    assert (places(roles)["shipped"], office.blockers(roles)) == ("calendar", set())


def test_a_deviation_comes_and_goes_with_its_departure_and_keeps_the_analysts_words(shop):
    changed = columns.set_missing(shop.profile, shop.map, ["Item"], "sentinel", "Don't know")
    assert f"blank in {shop.profile.by_name['Item'].blank_count} of 1,200 rows" in deviations(changed)["RC6"].fact
    explained = explain_deviation(shop.profile, changed, "RC6", "Buyers want a bar for these.")
    later = columns.set_missing(shop.profile, explained, ["Coupon Used"], "fill", "false")
    assert deviations(later)["RC6"].reason == "Buyers want a bar for these."
    assert (shop.blockers(later), shop.questions(later)["fill:Coupon Used"].owner) == (set(), "data_owner")
    undone = columns.set_missing(shop.profile, later, ["Item", "Coupon Used"], "null")
    assert undone.defaults == shop.map.defaults


def test_gaps_are_computed_from_a_measured_identity(shop):
    offer = next(offer for offer in derive_offers.fill_offers(shop.profile, shop.map) if offer.column == "Unit Price")
    filled = derive.fill_from(shop.profile, shop.map, offer.column, offer.term)
    assert offer.label == "Unit Price = Total / Quantity"
    assert (shop.blockers(filled), shop.run(filled).columns["unit_price"].filled > 0) == (set(), True)


def test_no_fill_is_offered_for_gaps_that_always_come_together(typed):
    rows = [[f"S{n}", str(n % 7 + 2), f"{n % 5 + 2}.50", f"{(n % 7 + 2) * (n % 5 + 2.5):.2f}"] for n in range(100)]
    rows += [[f"A{n}", "", "2.50", ""] for n in range(4)] + [[f"B{n}", "2", "", "5.00"] for n in range(3)]
    table = typed(["Sale ID", "Quantity", "Unit Price", "Total"], [*rows, ["C", "", "", ""]])
    [offer] = derive_offers.fill_offers(table.profile, table.map)
    assert offer.fact.startswith("Unit Price is missing in 4 of 108 rows, and 3 of those have the rest.")
    assert (
        table.run(derive.fill_from(table.profile, table.map, offer.column, offer.term)).columns["unit_price"].filled
        == 3
    )


@pytest.mark.parametrize(
    ("kind", "solved"),
    [
        ("sum", ["c - b", "c - a", "a + b"]),
        ("net", ["(d - c) + b", "(a - d) + c", "(d - a) + b", "(a - b) + c"]),
        ("rate", ["b / 0.05", "a * 0.05"]),
    ],
)
def test_an_identity_is_solved_for_each_of_its_columns(kind, solved):
    names = list("abcd"[: len(solved)])
    identity = Identity(formula="", kind=kind, columns=names, rows_tested=1, rows_holding=1, rate="0.05")
    assert [describe_term(formulas.solve(identity, name)) for name in names] == solved


def test_a_typed_formula_becomes_a_measure(office):
    doubled = derive.add_formula(office.profile, office.map, "twice", "(Units * unit_price) * 2.0", "numeric(18,2)")
    sums = office.run(doubled).sums
    assert sums["twice"] == 2 * sums["line_total"]


def test_offered_spellings_are_unified_once(office):
    source_map = office.map
    offers = derive_offers.spelling_offers(office.shown, source_map)
    for offer in offers:
        source_map = derive.remap(office.profile, source_map, offer.column, offer.remaps)
    assert "Account Type" in {offer.column for offer in offers}
    assert derive_offers.spelling_offers(office.shown, source_map) == []
    assert "RC10" in deviations(office.map).keys() - deviations(source_map).keys()


def test_a_rollup_counts_what_its_table_leaves_out(shop):
    top = shop.shown.by_name["Category"].values.top[0]
    grouped = derive.add_rollup(shop.profile, shop.map, "aisle", "Category", {top.value: "Front"}, "The buyers' list")
    assert shop.run(grouped).columns["aisle"].unmapped == 1200 - top.count
    assert "rollup:aisle" in shop.questions(grouped)


@pytest.mark.parametrize("text", ["a, b\tX\r\nc\tY\n", "a, b -> X\n\nc => Y", "a, b;X\nc;Y", '"a, b",X\nc, Y\nc,Y'])
def test_a_pasted_table_is_read_however_it_is_split(text):
    assert pairs_from_rows(split_lines(text)) == {"a, b": "X", "c": "Y"}


@pytest.mark.parametrize(("text", "cause"), [("", "between 1"), ("a,X\nb", "Line 2"), ("a,X\na,Y", "another result")])
def test_a_faulty_table_is_refused_by_line(text, cause):
    with pytest.raises(InputError, match=cause):
        pairs_from_rows(split_lines(text))


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (columns.rename, ("Item", "total"), "already in use"),
        (columns.rename, ("Item", "select"), "reserved"),
        (columns.rename, ("Customer Email", "mail"), "step 3"),
        (columns.set_type, (["Total"], "float"), "one of these types"),
        (columns.set_missing, (["Total"], "sentinel", "-1"), "dimension's attributes"),
        (columns.set_missing, (["Total"], "fill", "none"), "value of that type"),
        (columns.set_boolean_texts, ("Coupon Used", ["Y"], ["y"]), "both true and false"),
        (edits.place, (["Item"], "fact_measure"), "not a number"),
        (edits.place, (["Item"], "dim:dim_date_2"), "calendar's name"),
        (edits.place, (["Sale ID"], "dropped"), "Add a surrogate"),
        (grain.set_key, (["Customer Email"],), "step 3"),
        (keep.drop, (["Nowhere"],), "no column named"),
        (keep.forget, (["Item"],), "still has"),
        (filters.add_filter, ([filters.condition("Total", "less_than", ["few"])], "Why"), "value of that type"),
        (filters.add_filter, ([filters.condition("Item", "blank")], " "), "Say why"),
        (derive.flag_returns, ([filters.condition("Total", "less_than", ["0"])],), "is an amount"),
        (derive.add_formula, ("x", "total ** 2", "integer"), "Write the formula"),
        (derive.add_formula, ("x", "total * item", "integer"), "needs numbers"),
        (explain_deviation, ("RC9", "Because"), "does not depart"),
    ],
)
def test_nonsense_is_refused_with_its_cause(shop, edit, arguments, cause):
    with pytest.raises(InputError, match=cause):
        edit(shop.profile, shop.map, *arguments)


def _edits(names):
    name, some = st.sampled_from(names), st.lists(st.sampled_from(names), min_size=1, max_size=2, unique=True)
    place = st.sampled_from(["fact_measure", "degenerate_dim", "dropped", "calendar", "dim:dim_sku", "dim:extra"])
    return st.one_of(
        st.tuples(st.sampled_from([keep.drop, keep.keep, grain.set_key]), some),
        st.tuples(st.sampled_from([grain.use_surrogate, grain.set_occurrence]), st.booleans()),
        st.tuples(st.just(columns.rename), name, st.sampled_from(["a", "b", "sku", "units"])),
        st.tuples(st.just(columns.set_type), some, st.just("text")),
        st.tuples(st.just(personal.handle), some, st.sampled_from(list(personal.HANDLINGS))),
        st.tuples(st.just(edits.place), some, place),
        st.tuples(st.just(edits.propose_star)),
    )


@examples(few=10, many=80)
@given(data=st.data())
def test_any_edits_leave_the_map_coherent_and_their_input_untouched(sample, data):
    office = sample("office_orders")
    plain = office.map.to_plain()
    for part in (plain, plain["meta"], plain["gold_star"], *plain["columns"]):
        part["x_note"] = "ours"
    source_map = SourceMap.from_plain(plain)
    for edit, *arguments in data.draw(st.lists(_edits(list(office.profile.by_name)), min_size=3, max_size=10)):
        before, untouched = source_map, source_map.to_plain()
        with suppress(InputError):
            source_map = edit(office.profile, before, *arguments)
        assert before.to_plain() == untouched
        assert bool(describe_changes(before, source_map)) == (source_map.to_plain() != untouched)
    assert str(source_map.to_plain()).count("x_note") == str(plain).count("x_note")
    assert set(deviations(source_map)) == {found.id for found in departures(office.profile, source_map)}
    if grain.key_state(office.profile, source_map).dropped:
        source_map = keep.keep(office.profile, source_map, grain.key_state(office.profile, source_map).dropped)
    assert office.blockers(source_map) <= {"key_not_unique", "dimension_fan_out"}
