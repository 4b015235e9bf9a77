"""What holds on every step."""

import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.chain.services import tables
from apps.jobs.models import Job, State
from seshat_engine.maps.chain import STEPS
from tests import samples
from tests.apps.chain.steps.working import StepPages, text_of
from tests.apps.team import run_jobs


def test_a_clean_table_takes_one_click_a_step(pages_at):
    pages = pages_at(samples.clean_sales(200))
    for step in STEPS:
        landed = pages.choose(step.slug, *(["decide"] if step.slug == "grain" else ["accept_all"]), decide="true")
    assert pages.state.draft.undecided == []
    assert "/review/" in landed


def test_judgment_calls_are_never_accepted_in_bulk(pages_at):
    pages = pages_at(samples.cafe_sales(300))
    calls = ["Sold On", "Menu Item", "Tender", "Service"]
    pages.choose("columns", "accept_all", decide="true")
    pages.choose("columns", "accept", columns=calls, decide="true")
    assert pages.undecided(4) == calls
    landed = pages.choose("columns", "column", "Sold On", decide="true", reason="The till failed.")
    assert "column=Menu+Item" in landed
    assert re.search(
        r"Decided by Ana.* \d\d:\d\d, chosen individually ?: The till failed\.", pages.read("columns", column="Sold On")
    )


def test_a_second_editor_gets_a_conflict_and_keeps_what_they_typed(team, sales):
    ana, rival = StepPages(team.ana, sales), StepPages(team.max, sales)
    seen, name = ana.state.draft.revision.number, ana.map.kept[0].source_name
    rival.choose("columns", "column", name, silver_name="theirs")
    page = ana.post("columns", "column", name, query=f"?column={name}", revision=seen, silver_name="mine")
    assert f"{team.max} changed this map after you opened it" in text_of(page)
    assert 'value="mine"' in page.text
    assert ana.map.kept[0].rename_to == "theirs"


def _sent_again(pages, page):
    notice = page.text.partition('id="refusal"')[2].partition("</form>")[0]
    fields = {name: unescape(value) for name, value in re.findall('name="(.*?)" value="(.*?)"', notice)}
    return pages.client.post(unescape(re.search('action="(.*?)"', notice)[1]), fields)


def test_a_change_that_met_a_conflict_is_made_again_in_one_click_and_keeps_the_other(team, pages_at):
    ana = pages_at(b"id,item,amount\n1,Tea,1.50\n2,Tea,3.00\n3,Cake,2.25\n")
    shown = {"revision": 1, "initial-silver_name": "item", "initial-silver_type": "text", "silver_type": "text"}
    StepPages(team.max, "sales").choose("columns", "column", "item", place="degenerate_dim")
    page = ana.post("columns", "column", "item", query="?column=item", silver_name="dish", **shown)
    assert '<option value="degenerate_dim" selected>' in page.text
    assert _sent_again(ana, page).status_code == 302
    assert (ana.map.column("item").rename_to, ana.map.column("item").gold_placement) == ("dish", "degenerate_dim")


def test_what_was_typed_survives_when_another_editor_drops_the_column(team, pages_at):
    ana = pages_at(b"id,item\n1,Tea\n2,Tea\n3,Cake\n")
    StepPages(team.max, "sales").choose("keep", "keep_or_drop", columns=["item"], decision="drop")
    page = ana.post("columns", "column", "item", query="?column=item", revision=1, reason="The menu says so.")
    assert re.search(rf"{team.max} changed this map .*Dropped item.* The menu says so\.", text_of(page))
    assert re.search(r"item is dropped\. Keep it in step 1.* The menu says so\.", text_of(_sent_again(ana, page)))


def test_a_second_reason_for_one_step_is_not_silently_dropped(team, sales):
    StepPages(team.max, sales).choose("grain", "decide", decide="true", reason="Mine.")
    page = text_of(StepPages(team.ana, sales).post("grain", "decide", decide="true", reason="One per till line."))
    assert f"{team.max} has decided this step already. You wrote: One per till line." in page


def test_a_long_list_comes_in_parts_and_a_link_finds_its_column(team):
    pages = StepPages(team.ana, team.upload(samples.wide(30, 240)))
    names = [column.source_name for column in pages.map.columns]
    assert [name for part in "123" for name in pages.listed("keep", page=part)] == names
    assert pages.listed("keep", column=names[150], page="1") == names[100:200]


def test_the_source_count_and_missing_shares_open_their_rows(pages_at):
    pages = pages_at(b"id,item\n1,Tea\n2,\n3,ERROR\n4,ERROR\n5,Tea\n")
    links = re.findall(r'<a href="([^"]*/profile/rows/[^"]*)"[^>]*>([\d.%]+)</a>', pages.get("keep").text)
    counts = {figure: pages.client.get(unescape(url)).context["page"].paginator.count for url, figure in links}
    assert counts == {"20.00%": 1, "40.00%": 2, "5": 5}


def test_a_row_of_an_approved_map_leads_an_analyst_to_a_transform_test(team, sales):
    def offers_a_test(person):
        return "?row=1" in StepPages(person, sales).client.get(f"/tables/{sales}/dry-run/").text

    assert not offers_a_test(team.ana)
    team.approve(sales)
    assert offers_a_test(team.ana)
    assert not offers_a_test(team.dee)


def test_a_table_with_only_a_price_and_a_quantity_is_offered_their_product(pages_at):
    pages = pages_at(b"Receipt,Quantity,UnitPrice\nA1,2,1.25\nA2,3,0.50\nA3,2,0.50\n")
    assert "line_amount = quantity * unit_price" in pages.read("derive")
    pages.choose("derive", "take_amount")
    assert pages.map.gold_star.fact.additive_money_measures == ["line_amount"]
    assert str(pages.state.outcome.sums["line_amount"]) == "5.00"
    assert "No column holds money" not in pages.read("derive")


def test_towns_that_share_a_name_stay_apart_in_one_geography(pages_at):
    places = ["Salem,Oregon", "Salem,Ohio", "Dayton,Ohio", "Bend,Oregon"] * 10
    pages = pages_at(
        "\n".join(["Receipt,City,State,Amount", *(f"R{n},{p},{n}.50" for n, p in enumerate(places))]).encode()
    )
    (geography,) = pages.map.gold_star.dimensions
    assert (geography.name, geography.natural_key) == ("gold.dim_geography", ["city", "state"])
    assert pages.state.outcome.blockers == []


def test_the_grain_says_that_rows_are_numbered_for_as_long_as_they_are(pages_at):
    pages = pages_at(samples.web_invoices(200))
    plain = pages.map.meta.grain
    pages.choose("grain", "grain", occurrence="on")
    assert pages.map.meta.grain.startswith("one row for each occurrence of invoice_ref")
    pages.choose("grain", "grain", touched="occurrence")
    assert pages.map.meta.grain == plain


def test_no_fill_is_offered_for_gaps_that_the_filters_drop(pages_at):
    pages = pages_at(samples.cafe_sales(300))
    assert 'aria-label="Fill Amount"' in pages.get("derive").text
    for offer in ("blank:Amount", "placeholder:Amount"):
        pages.choose("filters", "take_filter", offer=offer)
    assert 'aria-label="Fill Amount"' not in pages.get("derive").text


def test_quick_choices_by_one_person_do_not_conflict_or_undo_each_other(team, sales):
    pages = StepPages(team.ana, sales)
    seen, first = pages.state.draft.revision.number, pages.map.kept[0]
    shown = {"revision": seen, "initial-silver_name": first.rename_to}
    pages.choose("columns", "column", first.source_name, silver_name="quick", **shown)
    pages.choose("columns", "column", first.source_name, silver_name=first.rename_to, decide="true", **shown)
    assert pages.map.kept[0].rename_to == "quick"
    pages.choose("columns", "column", first.source_name, silver_name=first.rename_to, touched="silver_name", **shown)
    assert pages.map.kept[0].rename_to == first.rename_to


def test_others_see_the_steps_read_only(team, sales):
    pages = StepPages(team.dee, sales)
    for step in STEPS:
        work = pages.get(step.slug).text.partition('id="work"')[2]
        assert "read-only" in work
        assert not re.findall("<button(?![^>]*disabled)[^>]*>(?!Show<)", work)
    assert pages.post("keep", "accept_all").status_code == 403


def test_lists_are_searched_filtered_and_sorted(pages_at):
    pages = pages_at(samples.cafe_sales(300))
    assert pages.listed("columns", q="menu_i") == ["Menu Item"]
    assert pages.listed("columns", show="calls", sort="-name") == ["Tender", "Sold On", "Service", "Menu Item"]
    assert pages.listed("keep", sort="missing")[-1] == "Receipt"
    assert "No column matches" in pages.read("keep", q="nothing", show="?", sort="?")


@pytest.mark.lengthy
def test_a_wide_table_takes_no_more_queries_than_a_narrow_one(team):
    def queries(table_id, columns):
        pages = StepPages(team.ana, team.upload(samples.wide(30, columns), table_id))
        team.edit(table_id)
        with CaptureQueriesContext(connection) as made:
            assert {pages.get(step.slug).status_code for step in STEPS} == {200}
        return len(made)

    assert queries("wide", 300) == queries("narrow", 20)


def test_odd_names_stay_text_and_survive_a_form(pages_at):
    pages = pages_at(b'id,"<b>a,\n""b"" & 100%"\n1,<i>x\n2,<i>y\n3,<i>x\n')
    name = pages.map.columns[1].source_name
    for step in STEPS:
        assert not re.search("<b>a,|<i>x", pages.get(step.slug, column=name, add="flag").text)
    pages.choose("keep", "keep_or_drop", columns=[name], decision="drop")
    assert not pages.map.column(name).is_kept


def test_a_scaffold_is_mapped_without_data(team):
    tables.add_scaffold("planned", ["Order No", "Sold On", "Amount"], actor=team.ana)
    pages = StepPages(team.ana, "planned")
    for step in STEPS:
        page = pages.get(step.slug, column="Amount", add="flag")
        assert "[PENDING LIVE PROFILE]" in page.text
        assert "/tables/planned/source/" in page.text
        assert "hx-trigger" not in page.text
    pages.choose("grain", "key", columns=["Order No"])
    pages.choose("columns", "column", "Amount", silver_type="numeric(12,2)", place="fact_measure")
    assert pages.map.gold_star.fact.measures == ["amount"]


def test_the_ledger_says_when_it_is_behind_or_failed_and_can_try_again(team, sales):
    pages, ledger = StepPages(team.ana, sales), f"/tables/{sales}/dry-run/ledger/"
    pages.post("columns", "column", pages.map.kept[0].source_name, silver_name="other")
    behind = pages.client.get(ledger)
    assert "No worker is running" in text_of(behind)
    assert "from before the last change" in text_of(behind)
    assert pages.client.get(ledger, {"showing": "outage"}).status_code == 204

    Job.objects.unfinished().update(state=State.FAILED, error="The snapshot is missing.")
    failed = pages.client.get(ledger, {"showing": "outage"})
    assert "The dry run failed. The snapshot is missing." in text_of(failed)
    assert "hx-trigger" not in failed.text

    pages.client.post(f"/tables/{sales}/dry-run/again/")
    run_jobs()
    fresh = pages.client.get(ledger)
    assert "Tried on all rows" in text_of(fresh)
    assert "tried" in fresh["HX-Trigger-After-Settle"]


def test_every_count_opens_that_many_rows(pages_at):
    pages = pages_at(samples.cafe_sales(300))
    pages.choose("filters", "take_filter", offer="blank:Amount")
    pages.choose("filters", "take_filter", offer="placeholder:Qty")
    html = pages.get("filters").text + pages.get("columns", column="Tender").text
    counts = {
        unescape(url): rows
        for url, rows in re.findall(r'(?<!<small>)<a href="([^"]*/rows/[^"]*)">(?:− )?(\d+)</a>', html)
    }
    assert len(counts) >= 10
    for url, rows in counts.items():
        assert (
            f" {rows} row" in text_of(pages.client.get(url)).partition("Timeline")[2].partition("After cleaning")[0]
        ), url


def test_rows_are_shown_before_and_after_with_personal_values_hidden(pages_at):
    pages = pages_at(b"id,email,day\n1,pat@example.com,13/01/2026\n2,sam@example.com,14/01/2026\n")
    pages.choose("personal", "protect", "email", handling="keep")
    for path in ("dry-run/", "dry-run/rows/silver/?page=99"):
        page = text_of(pages.client.get(f"/tables/sales/{path}"))
        assert "13/01/2026 2026-01-13" in page
        assert "example.com" not in page
    assert not any("example.com" in pages.get(step.slug, column="email").text for step in STEPS)


def test_a_reason_given_after_a_column_was_decided_is_kept(pages_at):
    pages = pages_at(b"id,item\n1,Tea\n2,Tea\n3,Cake\n")
    pages.choose("columns", "column", "item", silver_name="dish")
    pages.choose("columns", "column", "item", decide="true", reason="The menu calls it that.")
    assert "The menu calls it that." in pages.read("columns", column="item")


def test_a_histogram_is_labelled_with_the_range_that_it_draws(pages_at):
    lines = [f"S{number},{number % 40 + 1}" for number in range(200)]
    pages = pages_at("\n".join(["Sale ID,Quantity", *lines, "S200,90000"]).encode())
    assert re.search(r"\b1 ?without outliers ?40\b", pages.read("columns", column="Quantity"))
