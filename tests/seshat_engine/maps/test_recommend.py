import pytest

from seshat_engine.maps.chain import STEPS, add_new_columns, recommend_map
from seshat_engine.maps.star.layout import gold_names, places
from seshat_engine.maps.steps import columns, filters, keep
from seshat_engine.profile.model import PENDING, ColumnProfile, Profile
from tests.seshat_engine.maps.tables import choose, deviations, fingerprints, reopened, with_column


@pytest.mark.parametrize("name", ["clean_sales", "shop_sales", "office_orders", "till_lines"])
def test_the_first_map_runs_and_loses_no_row(sample, name):
    outcome = sample(name).run(sample(name).map)
    assert (outcome.blockers, outcome.silver_rows) == ([], 1200)


def test_a_clean_table_asks_nothing_of_others_and_departs_from_no_default(sample):
    clean = sample("clean_sales")
    assert {question.owner for question in clean.questions(clean.map).values()} == {"analyst"}
    assert all(question.settled_by in clean.subjects(clean.map) for question in clean.questions(clean.map).values())
    assert (deviations(clean.map), len(clean.map.defaults.adopted)) == ({}, 16)


def test_what_says_nothing_or_is_personal_is_dropped_with_its_fact(till):
    dropped = {column.source_name: column.reason for column in till.map.columns if not column.is_kept}
    assert {"remarks", "currency_code", "article_no", "branch_code", "member_phone", "member_email"} <= set(dropped)
    assert "1,200 of 1,200 rows" in dropped["remarks"]
    money = till.map.gold_star.fact.additive_money_measures
    assert money == ["gross_value", "discount_value", "tax_value", "net_value"]


def test_returns_are_asked_about_and_never_picked(till):
    assert till.map.derived_columns == []
    flagged = choose(till.questions(till.map)["returns"], "flag:1", till.map)
    assert till.run(flagged).flags == {"is_return": till.profile.returns_candidates[0].rows}
    assert "RC8" in deviations(till.map).keys() - deviations(flagged).keys()


def test_the_star_follows_the_dependencies(office):
    placed = places(office.map)
    assert placed["sku"] == placed["product_group"] == placed["department"] == "dim:dim_sku"
    assert (placed["ordered"], placed["line_total"]) == ("calendar", "fact_measure")
    assert {placed[name] for name in ("order_no", "shipped", "unit_price", "product")} == {"degenerate_dim"}


def test_an_ambiguous_date_stays_text_until_its_owner_chooses(typed):
    table = typed(["sale_id", "sale_date", "amount"], [(f"S{n}", f"0{n}/03/2024", f"{n}.50") for n in range(1, 9)])
    assert table.map.column("sale_date").silver_type == "text"
    question = table.questions(table.map)["format:sale_date"]
    spans = {str(table.run(option.apply(table.map)).date_span[1]) for option in question.options}
    assert (question.owner, spans) == ("data_owner", {"2024-03-08", "2024-08-03"})


def test_a_list_of_things_is_only_a_dimension(typed):
    table = typed(["store_id", "city", "format"], [(f"S{n}", f"Town {n % 4}", "ABC"[n % 3]) for n in range(24)])
    star = table.map.gold_star
    assert (star.fact, star.dimensions[0].attributes) == (None, ["store_id", "city", "format"])
    assert table.blockers(table.map) == set()


def test_missing_dates_block_until_the_offered_filters_are_taken(cafe):
    source_map = cafe.map
    assert cafe.blockers(source_map) == {"fact_date_missing"}
    for offer in filters.offers(cafe.profile, source_map):
        source_map = filters.take_offer(cafe.profile, source_map, offer.key) if offer.is_needed else source_map
    assert (cafe.blockers(source_map), len(source_map.row_filters)) == (set(), 2)


def test_gold_names_differ_from_other_tables(office):
    taken = {f"gold.{name}" for name in gold_names(office.map)}
    second = recommend_map(office.profile, "office_orders", taken_names=taken)
    assert gold_names(second).isdisjoint(gold_names(office.map))
    assert office.blockers(second) == set()


def test_a_scaffold_is_mapped_without_a_guess():
    profile = Profile(table="plan", column_count=2, columns=[ColumnProfile(name="Qty"), ColumnProfile(name="qty")])
    source_map = recommend_map(profile, "plan")
    assert [(c.rename_to, c.reason) for c in source_map.columns] == [("qty", PENDING), ("qty_2", PENDING)]
    assert all(step.effect(profile, source_map) and step.summary(profile, source_map, None) for step in STEPS)


@pytest.mark.parametrize("name", ["shop_sales", "office_orders", "cafe_sales"])
def test_a_few_more_rows_reopen_nothing(sample, name):
    first, later = sample(name), sample(name, 1260)
    assert later.subjects(first.map) == first.subjects(first.map) == fingerprints(first.shown, first.map)
    asked = [
        {key: question.fingerprint for key, question in table.questions(first.map).items()} for table in (first, later)
    ]
    assert asked[0] == asked[1]


@pytest.mark.parametrize(
    ("name", "measured", "expected"),
    [
        ("Total", {"proposed_type": "text"}, {(4, "Total")}),
        ("Paid By", {"blank_count": 3}, {(4, "Paid By")}),
        ("Paid By", {"pii": "personal"}, {(3, "Paid By")}),
        ("Sale ID", {"blank_count": 1}, {(2, ""), (4, "Sale ID"), (5, "")}),
    ],
)
def test_moved_evidence_reopens_only_what_rests_on_it(shop, name, measured, expected):
    after = fingerprints(with_column(shop.profile, name, **measured), shop.map)
    assert reopened(shop.subjects(shop.map), after) == expected


def test_a_rename_reopens_only_that_column(shop):
    renamed = columns.rename(shop.profile, shop.map, "Sale ID", "receipt")
    assert reopened(shop.subjects(shop.map), shop.subjects(renamed)) == {(4, "Sale ID")}


def test_a_new_profile_adds_its_columns_and_touches_nothing_else(shop):
    earlier = keep.drop(shop.profile, shop.map, ["Quantity", "Customer Ref", "Paid By"])
    earlier.columns = [column for column in earlier.columns if column.source_name not in ("Quantity", "Customer Ref")]
    followed = add_new_columns(shop.profile, earlier)
    assert followed.columns[:-2] == earlier.columns
    assert [column.gold_placement for column in followed.columns[-2:]] == ["dropped", "fact_measure"]
    assert (shop.blockers(followed), add_new_columns(shop.profile, followed)) == (set(), followed)
