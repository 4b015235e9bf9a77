import csv
from decimal import Decimal

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services import maps
from apps.core.errors import Conflict
from apps.mapping.models import Revision
from apps.sets.models import RelationshipVerdict, TableSet
from apps.sets.question import services
from apps.sets.services import members, relationships
from apps.workflow.models import InboxItem
from apps.workflow.state import state_of
from seshat_engine.maps.document import RowFilter
from seshat_engine.maps.questions import lookups
from seshat_engine.maps.steps import keep
from seshat_engine.samples.webshop import webshop
from tests.apps.saved_steps import once
from tests.apps.sets.asking import accept, answer, ask, follow_the_set, progress_of, proposal_for
from tests.apps.team import client_of, run_jobs

pytestmark = pytest.mark.lengthy

LINES = 200
NET = "unit_price * quantity * (1 - discount)"
REVENUE = ("order_lines", NET, "orders.order_date", "categories.category_name", "customers.country")
FREIGHT = ("orders", "freight", "orders.order_date", "carriers.carrier_name")
NEEDED = ["categories", "customers", "orders", "products", "order_lines"]


def net_total():
    rows = csv.DictReader(webshop(LINES)[0].csv_bytes().decode().splitlines())
    return sum(Decimal(row["unit_price"]) * int(row["quantity"]) * (1 - Decimal(row["discount"])) for row in rows)


@pytest.fixture
def related(team):
    def relate():
        tables = [team.upload(one, one.name) for one in webshop(LINES)]
        set_id = members.make_set("Web shop", tables, actor=team.ana).pk
        run_jobs()
        return set_id

    return TableSet.objects.get(pk=once(relate))


@pytest.fixture
def asked(team, related):
    once(lambda: ask(team, related, *REVENUE).pk)
    return related


@pytest.fixture
def unruled(team, asked):
    once(lambda: follow_the_set(team, asked, until="See the open question"))
    return asked


@pytest.fixture
def approved(team, unruled):
    def approve():
        follow_the_set(team, unruled)
        team.approve_together("order_lines")

    once(approve)
    return unruled


def test_the_pages_lead_from_an_offer_to_the_proposal(team, related):
    ana, url = client_of(team.ana), reverse("sets:ask", args=[related.pk])
    assert ana.get(url).context["tables"].offers[0].formula == NET
    chosen = {"table": "order_lines", "formula": NET, "name": "Net revenue"}
    second = ana.get(url, chosen)
    assertContains(second, f"{net_total():,f}")
    assertContains(second, "Masked in customers")
    tokens = {one.label: token for token, one in second.context["form"].columns.items()}
    chosen |= dict(zip(("date", "by", "then_by"), map(tokens.get, REVENUE[2:]), strict=True))
    third = ana.get(url, chosen)
    assertContains(third, "5 tables needed")
    assertContains(third, "2 tables stay raw")
    assert not Revision.objects.exclude(author=None).exists()

    done = ana.post(url, {"seen": third.context["proposal"].fingerprint}, query_params=chosen)
    assert done.url == reverse("sets:table", args=[related.pk, "categories"])
    assert set(Revision.objects.exclude(author=None).values_list("table", flat=True)) == set(NEEDED)
    assert related.relationships.filter(verdict=RelationshipVerdict.CONFIRMED).count() == 4

    again = ana.get(url, chosen).context["proposal"]
    ana.post(url, {"seen": again.fingerprint}, query_params=chosen)
    assert (related.questions.count(), Revision.objects.exclude(author=None).count()) == (1, 5)


def test_a_bad_formula_comes_back_with_its_cause(team, related):
    page = client_of(team.ana).get(reverse("sets:ask", args=[related.pk]), {"table": "orders", "formula": "fright * 2"})
    assertContains(page, "orders neither has nor reaches a column fright")
    assertContains(page, 'value="fright * 2"')


def test_no_two_tables_of_the_set_build_the_same_gold_table(asked):
    stars = [table.revisions.last().source_map.gold_star for table in asked.tables.all()]
    built = [one for star in stars for one in (star.fact, star.date_dimension, *star.dimensions) if one]
    names = [one.name for one in built if not getattr(one, "lookup", None)]
    assert sorted(names) == sorted(set(names))
    assert {"gold.dim_customer", "gold.dim_date", "gold.dim_product"} < set(names)


def test_a_proposal_that_is_out_of_date_is_not_written(team, related):
    proposal = proposal_for(related, *REVENUE)
    seen = proposal.fingerprint
    team.edit("customers")
    with pytest.raises(Conflict, match="changed since you opened"):
        services.ask(related.pk, proposal.asked, seen=seen, actor=team.ana)
    assert not related.questions.exists()


def test_the_set_leads_through_the_tables_the_ruling_and_then_the_fact(team, asked):
    checks = [f"Check {table}" for table in NEEDED]
    assert follow_the_set(team, asked) == [*checks[:4], "See the open question", checks[4]]
    assert state_of("order_lines").outcome.sums["net"] == net_total()


def test_one_click_decides_the_key_and_says_that_the_rest_was_bulk(team, asked):
    accept(team.ana, asked, "categories", ticks=False)
    draft = state_of("categories").draft
    assert not draft.undecided
    assert {(step == 2, one.method) for (step, _), one in draft.decisions.items()} == {
        (True, "chosen"),
        (False, "bulk"),
    }


def test_a_judgment_call_that_is_not_ticked_stays_undecided(team, asked):
    accept(team.ana, asked, "customers", ticks=False)
    assert [(one.step, one.name) for one in state_of("customers").draft.undecided] == [(3, "customer_id")]


def test_a_call_that_needs_its_step_cannot_be_ticked(team):
    lines = b"line_id,store_id,amount\n" + b"".join(b"L%d,S%d,%d.50\n" % (n, n % 3, n) for n in range(12))
    stores = b"store_id,region\nS0,North\nS1,N/A\nS2,South\n"
    table_set = members.make_set("Till", [team.upload(lines, "lines"), team.upload(stores, "stores")], actor=team.ana)
    run_jobs()
    ask(team, table_set, "lines", "amount", None, "stores.region")
    accept(team.ana, table_set, "stores")
    assert [(one.step, one.name) for one in state_of("stores").draft.undecided] == [(4, "region")]
    assert progress_of(table_set).next_action.url == reverse("steps:step", args=["stores", "columns"])


def test_the_data_owner_is_asked_about_unmatched_rows_beside_their_money(team):
    lines = b"line_id,store_id,amount\n" + b"".join(b"L%d,S%d,%d.50\n" % (n, n % 3, n) for n in range(60))
    stores = b"store_id,region\nS0,North\nS1,West\nS2,South\n"
    tables = [team.upload(lines + b"L99,S7,12.25\n", "lines"), team.upload(stores, "stores")]
    table_set = members.make_set("Till", tables, actor=team.ana)
    run_jobs()
    ask(team, table_set, "lines", "amount", None, "stores.region")
    follow_the_set(team, table_set, until="See the open question")
    page = client_of(team.dee).get(progress_of(table_set).next_action.url)
    assertContains(page, "with <b>12.25</b> of amount")
    [gathered] = progress_of(table_set).open_questions
    assertContains(answer(team.dee, table_set, gathered, option="send-back"), "Say why you are sending")
    answer(team.dee, table_set, gathered, option="keep")
    assert state_of("lines").draft.source_map.lookups[0].unmatched == "keep"
    assert progress_of(table_set).next_action.title == "Submit the set"


def test_a_table_whose_key_repeats_is_reached_once_its_map_drops_the_repeats(team):
    def drop_copies(source_map):
        source_map.meta.primary_key = ["store_id"]
        source_map.row_filters = [RowFilter(id="F1", reason="Loaded twice.", drop_duplicates=True)]

    lines = b"line_id,store_id,amount\n" + b"".join(b"L%d,S%d,%d.50\n" % (n, n % 30, n) for n in range(90))
    stores = b"store_id,region\n" + b"".join(b"S%d,Area %d\n" % (n, n % 4) for n in (*range(30), 3))
    table_set = members.make_set("Till", [team.upload(lines, "lines"), team.upload(stores, "stores")], actor=team.ana)
    run_jobs()
    assert "drop the repeats in step 5" in progress_of(table_set).tables.reach("lines").obstacles[0]
    team.edit("stores", drop_copies)
    ask(team, table_set, "lines", "amount", None, "stores.region")
    assert [(one.matched, one.unmatched) for one in state_of("lines").outcome.lookups] == [(90, 0)]


def test_a_page_that_is_out_of_date_decides_nothing(team, asked):
    url = reverse("sets:table", args=[asked.pk, "categories"])
    seen = client_of(team.ana).get(url).context["one_page"].fingerprint
    restore = lambda profile, source_map: keep.keep(profile, source_map, ["department"])  # noqa: E731
    revision = state_of("categories").draft.revision.number
    maps.edit_map(
        "categories", restore, seen_revision=revision, summary="Kept.", decides=lambda _: False, actor=team.max
    )
    run_jobs()
    assertContains(client_of(team.ana).post(url, {"seen": seen}, follow=True), "has changed since you opened this page")
    assert not state_of("categories").draft.decisions


def test_a_ruling_is_asked_once_and_recorded_on_each_table(team, unruled):
    [ruling] = progress_of(unruled).open_questions
    assert [one.table_id for one in ruling.members] == ["customers", "orders"]
    item = InboxItem.objects.of(team.oli).first()
    page = client_of(team.oli).get(item.url, follow=True)
    assertContains(page, "May customer_id be published?</bdi></h2>", count=1)
    assertContains(page, "order_lines takes it into its own rows.")
    answer(team.oli, unruled, ruling, note="A made-up code.")
    for table in ("customers", "orders"):
        [given] = state_of(table).questions.answers
        assert (given.answered_by, given.note) == (team.oli, "A made-up code.")
        assert "customer_id" not in state_of(table).masked


def test_a_ruling_that_one_table_is_ready_for_is_asked_for_both(team, asked):
    assert progress_of(asked).open_questions == []
    accept(team.ana, asked, "customers")
    [ruling] = progress_of(asked).open_questions
    assert [one.table_id for one in ruling.members] == ["customers", "orders"]


@pytest.mark.parametrize("who", ["ana", "max"])
def test_whoever_may_not_rule_on_one_of_the_tables_rules_on_neither(team, unruled, who):
    team.edit("orders", lambda source_map: setattr(source_map.columns[0], "reason", "The key."), actor=team.max)
    [ruling] = progress_of(unruled).open_questions
    person = getattr(team, who)
    assertNotContains(client_of(person).get(reverse("sets:open_questions", args=[unruled.pk])), "Answer for 2 tables")
    assert answer(person, unruled, ruling).status_code == 403
    assert not state_of("customers").questions.answers


def test_after_a_ruling_for_a_hash_the_set_leads_to_maps_that_match_on_it(team, unruled):
    answer(team.oli, unruled, progress_of(unruled).open_questions[0], option="hash")
    assert progress_of(unruled).next_action.title == "Update the question"
    ask(team, unruled, *REVENUE, replacing=unruled.questions.get())
    follow_the_set(team, unruled)
    outcome = state_of("order_lines").outcome
    assert (outcome.sums["net"], {one.unmatched for one in outcome.lookups}) == (net_total(), {0})
    assert "customer_id" in state_of("customers").masked


def test_after_a_ruling_to_drop_the_id_the_set_says_so(team, unruled):
    answer(team.oli, unruled, progress_of(unruled).open_questions[0], option="drop")
    [standing] = progress_of(unruled).questions
    assert "Governance has ruled that customers.customer_id is dropped" in standing.problem
    page = client_of(team.ana).get(progress_of(unruled).next_action.url)
    assert "customers.country" not in [one.label for one in page.context["form"].columns.values()]


def test_a_question_that_is_changed_before_any_work_leaves_no_trace(team, asked):
    ask(team, asked, "order_lines", "quantity", "orders.order_date", replacing=asked.questions.get())
    assert state_of("order_lines").draft.source_map.looks_up == ["orders"]
    assert list(progress_of(asked).states) == ["orders", "order_lines"]
    assert not state_of("products").draft.source_map.lookups
    assert "See the open question" not in follow_the_set(team, asked)


def test_a_relationship_that_is_rejected_later_is_named(team, asked):
    followed = asked.relationships.get(child="orders", parent="customers")
    relationships.decide(asked.pk, [followed.pk], RelationshipVerdict.REJECTED, actor=team.ana)
    assertContains(client_of(team.ana).get(asked.get_absolute_url()), "which has been rejected")


def test_a_table_that_has_left_is_named(team, asked):
    asked.tables.remove("order_lines")
    page = client_of(team.ana).get(asked.get_absolute_url())
    assertContains(page, "order_lines has left the set")
    assert client_of(team.ana).get(progress_of(asked).next_action.url).status_code == 200


def test_lines_with_no_order_cannot_be_kept_where_the_order_dates_them(asked):
    source_map = state_of("order_lines").draft.source_map
    raised = lookups.questions(state_of("order_lines").counts, source_map, [one.id for one in source_map.lookups])
    offered = {source_map.lookups[place].table: [one.key for one in each.options] for place, each in enumerate(raised)}
    assert (offered["orders"], offered["products"]) == (["drop"], ["keep", "drop"])


def test_the_reviewer_sees_the_formula_without_opening_anything(team, approved):
    sitting = state_of("order_lines").rounds.in_force.submission.sitting
    card = client_of(team.gil).get(sitting.get_absolute_url()).text.partition('id="table-order_lines"')[2]
    assert "discount" in card.partition("<details>")[0]


def test_an_approved_set_leads_to_the_grid(team, approved):
    assert progress_of(approved).next_action is None
    url = reverse("sets:grid", args=[approved.pk, approved.questions.get().pk])
    grid = client_of(team.ana).post(url).url
    assert grid.endswith("period=month&breakdown=category_name&then_by=country")
    assert client_of(team.dee).post(url).url == grid


def test_a_second_fact_reopens_only_the_table_that_it_changes(team, approved):
    proposal = proposal_for(approved, *FREIGHT, name="Freight")
    assert {one.state.table.pk: bool(one.warning) for one in proposal.needed} == {"orders": True, "carriers": False}
    ask(team, approved, *FREIGHT, name="Freight")
    assert [one.is_answered for one in progress_of(approved).questions] == [True, False]
    assert follow_the_set(team, approved) == ["Check carriers", "Check orders"]
    digest = state_of("order_lines").digest
    team.approve_together("orders")
    assert progress_of(approved).next_action is None
    assert state_of("order_lines").rounds.in_force.submission.digest == digest
    calendars = {state_of(one).draft.source_map.gold_star.date_dimension.name for one in ("orders", "order_lines")}
    assert calendars == {"gold.dim_date"}
