import json

import pytest
from django.urls import reverse

from apps.audit.models import Event
from apps.core.errors import Conflict, Invalid
from apps.jobs import runner
from apps.sets.models import RelationshipVerdict
from apps.sets.services import members, proving, relationships, searching
from tests.apps.sets.shop import FILES, RELATIONSHIPS, csv_of, end, give_new_data, labels, relate, relationship_from
from tests.apps.team import client_of, run_jobs


def rows_page(person, one, count="orphans", **query):
    return client_of(person).get(reverse("sets:rows", args=[one.table_set_id, one.pk, count]), query)


def test_each_count_opens_its_rows_with_masked_columns_left_out(team, shop_set):
    assert labels(shop_set) == RELATIONSHIPS
    one = relationship_from(shop_set, "orders.customer_id")
    assert (one.measured.matched, one.measured.orphans) == (89, 1)
    page = rows_page(team.dee, one)
    assert page.request["PATH_INFO"] in client_of(team.dee).get(shop_set.get_absolute_url()).text
    assert page.context["rows"] == [(1, [(None, "masked"), ("5000", ""), ("2025-01-01", "")])]
    assert len(rows_page(team.dee, one, "matched", page=2).context["rows"]) == 39
    assert "There are only 89 such rows" in rows_page(team.dee, one, "matched", page=3).text
    assert rows_page(team.dee, one, "others").status_code == 404


def test_the_page_can_show_one_table_s_relationships(team, shop_set):
    page = client_of(team.dee).get(shop_set.get_absolute_url(), {"around": "products"})
    assert [str(one) for one in page.context["standing"]] == RELATIONSHIPS[1:2]
    assert [one.table.pk for one in page.context["drawn"]] == ["order_lines", "products"]


def test_verdicts_are_audited_once_and_a_rejection_can_be_undone(team, shop_set):
    ana, one = client_of(team.ana), relationship_from(shop_set, "orders.customer_id")
    assert [str(one) for one in ana.get(shop_set.get_absolute_url()).context["sound"]] == RELATIONSHIPS[:2]

    def decide(verdict):
        ana.post(reverse("sets:decide", args=[shop_set.pk]), {"relationship": one.pk, "verdict": verdict})
        return labels(shop_set)

    assert decide("rejected") == decide("rejected") == RELATIONSHIPS[:2]
    assert decide("proposed") == RELATIONSHIPS
    assert decide("confirmed")[0] == str(one)
    events = Event.objects.filter(action__startswith="relationship.", actor="ana", details__relationship=str(one))
    assert [event.action.partition(".")[2] for event in events] == ["rejected", "reopened", "confirmed"]
    with pytest.raises(Conflict, match="not in the set"):
        relationships.confirm(members.make_set("Other", actor=team.ana).pk, [one.pk], actor=team.ana)


def test_next_month_s_files_keep_the_verdicts_and_renew_the_counts(team, shop_set):
    to_orders, to_products = (relationship_from(shop_set, f"order_lines.{name}_id") for name in ("order", "product"))
    relationships.confirm(shop_set.pk, [to_orders.pk], actor=team.ana)
    relationships.decide(shop_set.pk, [to_products.pk], RelationshipVerdict.REJECTED, actor=team.ana)
    give_new_data(shop_set, team.ana, order_lines=FILES["order_lines"] + b"9999,P-01,1.00\n")
    assert shop_set.tables.count() == 4
    counts = [(one.verdict, one.measured.matched, one.measured.orphans) for one in shop_set.relationships.all()]
    assert counts == [("confirmed", 180, 1), ("rejected", 181, 0), ("proposed", 89, 1)]

    give_new_data(shop_set, team.ana, orders=csv_of("customer_id,weight", [["none", 1], ["none", 2]]))
    assert "orders has no column 'order_id'" in relationship_from(shop_set, "order_lines.order_id").problem
    assert (labels(shop_set), shop_set.relationships.count()) == ([], 2)
    give_new_data(shop_set, team.ana, orders=FILES["orders"])
    assert relationship_from(shop_set, "order_lines.order_id").measured.matched == 180


def test_a_verdict_given_during_a_search_stands_and_a_table_taken_out_stays_out(team, shop_set, monkeypatch):
    find, one = proving.find_relationships, relationship_from(shop_set, "orders.customer_id")

    def search_while(change):
        monkeypatch.setattr(proving, "find_relationships", lambda *a, **k: change() or find(*a, **k))
        searching.search_again(shop_set.pk, actor=team.ana)
        runner.run(searching.search_jobs(shop_set).last().pk)
        return labels(shop_set)

    rejecting = lambda: relationships.decide(shop_set.pk, [one.pk], RelationshipVerdict.REJECTED, actor=team.ana)  # noqa: E731
    assert search_while(rejecting) == RELATIONSHIPS[:2]
    assert search_while(lambda: members.take_out(shop_set.pk, "products", actor=team.ana)) == RELATIONSHIPS[:1]


def test_a_composite_relationship_is_added_on_its_page_and_proven(team, shop_set):
    team.upload(csv_of("x,y", [(5000, "P-00"), (5000, "P-07")]), "returns")
    members.add_tables(shop_set.pk, ["returns"], actor=team.ana)
    ana, url = client_of(team.ana), reverse("sets:relate", args=[shop_set.pk]) + "?child=returns&parent=order_lines"
    chosen = {"child_1": "x", "parent_1": "order_id", "child_2": "y"}
    form = {field: json.dumps(name) for field, name in chosen.items()}
    assert "One pair has only one column" in ana.post(url, form).text
    assert "Pending" in ana.post(url, form | {"parent_2": '"product_id"'}, follow=True).text
    run_jobs()
    one = relationship_from(shop_set, "returns.x+y")
    assert (one.added_by, one.verdict, one.measured.matched, one.measured.orphans) == (team.ana, "confirmed", 1, 1)
    with pytest.raises(Conflict, match="already"):
        relate(shop_set, "returns.y+x", "order_lines.product_id+order_id", team.ana)
    for verdict in (RelationshipVerdict.REJECTED, RelationshipVerdict.PROPOSED):
        relationships.decide(shop_set.pk, [one.pk], verdict, actor=team.ana)
    searching.search_again(shop_set.pk, actor=team.ana)
    run_jobs()
    assert labels(shop_set)[0] == str(one)


@pytest.mark.parametrize(
    ("child", "parent", "cause"),
    [
        ("order_lines.amount", "orders.order_date", r"amount holds numbers .* orders.order_date holds dates \(date\)"),
        ("orders.order_id", "orders.order_id", "match itself"),
        ("orders.nothing", "products.product_id", "orders has no column nothing"),
        ("orders.order_id", "elsewhere.id", "elsewhere is not in this set"),
        ("orders.order_id+order_id", "products.product_id+category", "named twice"),
        ("orders.order_id", "products.product_id+category", "a column from each table"),
    ],
)
def test_a_relationship_that_cannot_be_names_its_cause(team, shop_set, child, parent, cause):
    with pytest.raises(Invalid, match=cause):
        relationships.add(shop_set.pk, end(child), end(parent), actor=team.ana)


def test_text_may_spell_anything_so_its_type_is_named_only_when_no_row_matches(team, shop_set):
    one = relate(shop_set, "orders.order_date", "products.product_id", team.ana)
    assert "No row matches: orders.order_date is date, and products.product_id is text." in one.problem
    assert labels(shop_set) == RELATIONSHIPS


def test_a_near_miss_and_a_key_that_repeats_are_shown_as_such(team):
    team.upload(csv_of("store_id,town", ((n, f"Town {n}") for n in range(1, 21))), "stores")
    team.upload(csv_of("visit,store_id", ((f"V{n}", f"{n % 20 + 1:03}") for n in range(60))), "visits")
    table_set = members.make_set("Stores", ["stores", "visits"], actor=team.ana)
    run_jobs()
    backwards = relate(table_set, "stores.store_id", "visits.store_id", team.ana)
    page = client_of(team.dee).get(table_set.get_absolute_url()).text
    assert relationship_from(table_set, "visits.store_id").measured.near_miss.remedies[0].advice in page
    assert "Then 60 match, with 0 orphans" in page
    assert "60 rows share a key" in page
    assert rows_page(team.dee, backwards, "parent_rows_repeated").context["page"].paginator.count == 60


def test_destroyed_data_is_named_as_the_cause(team, shop_set, destroy):
    one = relationship_from(shop_set, "order_lines.product_id")
    relationships.confirm(shop_set.pk, [one.pk], actor=team.ana)
    destroy("products")
    assert "Its data was destroyed." in client_of(team.ana).get(shop_set.get_absolute_url()).text
    assert "The data of products was destroyed" in rows_page(team.ana, one, "matched").text
    searching.search_again(shop_set.pk, actor=team.ana)
    run_jobs()
    assert "The data of products was destroyed" in relationship_from(shop_set, "order_lines.product_id").problem
    assert labels(shop_set) == [RELATIONSHIPS[0], RELATIONSHIPS[2]]


def test_a_destroyed_column_name_leaves_the_set_too(team, shop_set, destroy):
    relate(shop_set, "orders.order_id", "products.category", team.ana)
    destroy("products")
    give_new_data(shop_set, team.ana, products=csv_of("a,b", [(1, 2)]))
    assert "category" not in client_of(team.ana).get(shop_set.get_absolute_url()).text
