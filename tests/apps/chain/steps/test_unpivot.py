import re
from decimal import Decimal
from html import unescape

import pytest
from django.urls import reverse

from apps.chain.services import delivering, reuse, tables
from apps.profiling.models import UnpivotedProfile
from apps.sources import deliveries
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from tests.apps.builds.deploying import build_of
from tests.apps.chain.steps.working import StepPages, text_of
from tests.apps.feeds.watching import open_kinds
from tests.apps.team import client_of, run_jobs

MONTHS = ["Jan 2024", "Feb 2024", "Mar 2024"]
WIDE = "Store,Jan 2024,Feb 2024,Mar 2024,Total\nNorth,10.50,,4,14.50\nSouth,1,2,3,6\nEast,7,8.25,9,24.25\n"
CHANNELS = b"Store,Web,Shop,Market\nNorth,71.10,,72.20\nSouth,73.30,74.40,75.50\n"
CONTACTS = b"Store,Note,Email\nNorth,closed on Mondays,zelda@example.com\nSouth,has a garden,yusuf@example.com\n"


@pytest.fixture
def wide(pages_at):
    return pages_at(WIDE.encode())


def unpivot(pages, columns, name_to="Month", value_to="Amount"):
    pages.choose("keep", "unpivot", columns=columns, name_to=name_to, value_to=value_to, decide="true")


def deliver(team, pages, text):
    file = ReceivedFile.of("later.csv", [text.encode()])
    delivering.confirm(pages.table_id, deliveries.receive([file], actor=team.ana), actor=team.ana)
    file.close()
    run_jobs()


def source_rows(pages, which="all"):
    return text_of(pages.client.get(reverse("profile:rows", args=[pages.table_id]), {"landed": which}))


def undo(team, pages):
    reuse.apply(reuse.undo(pages.state), warns_of_review=False, actor=team.ana)
    run_jobs()


def test_months_are_unpivoted_in_the_first_map_which_a_person_must_confirm(wide):
    assert (wide.map.unpivot.columns, wide.map.meta.primary_key) == (MONTHS, ["store", "month"])
    assert (wide.state.outcome.blockers, wide.state.outcome.sums) == ([], {"amount": Decimal("44.75")})
    assert [(one.source_name, one.date_format) for one in wide.map.date_columns] == [("Month", "%b %Y")]
    page = wide.read("keep")
    assert "3 headers are months" in page
    assert "3 source rows × 3 columns − 1 blank cell = 8 rows" in page
    assert "Drop. Total adds up unpivoted columns" in page
    assert ("North" in source_rows(wide, "blank"), "South" in source_rows(wide, "blank")) == (True, False)
    wide.choose("keep", "accept_all")
    assert wide.undecided(1) == [""]
    wide.choose("keep", "decide", decide="true")
    assert wide.undecided(1) == []


def test_any_columns_can_be_unpivoted_renamed_and_put_back(pages_at, team):
    pages = pages_at(CHANNELS)
    first = pages.map
    form = {"columns": ["Web", "Shop"], "name_to": "Channel", "value_to": "Sales"}
    preview = text_of(pages.client.post(reverse("steps:unpivot_preview", args=[pages.table_id]), form))
    assert "= 3 unpivoted rows" in preview
    assert "South 75.50 Shop 74.40" in preview
    assert pages.map == first

    unpivot(pages, ["Web", "Shop"], "Channel", "Sales")
    assert (pages.map.meta.primary_key, pages.state.outcome.blockers) == (["store", "channel"], [])
    unpivot(pages, ["Web", "Shop", "Market"], "Route", "Net Sales")
    assert (pages.map.meta.primary_key, pages.map.meta.grain) == (
        ["store", "route"],
        "one row for each Store and Route",
    )
    assert (pages.state.outcome.blockers, pages.state.outcome.sums) == ([], {"net_sales": Decimal("366.5")})
    number = pages.state.draft.revision.number
    unpivot(pages, ["Web", "Shop", "Market"], "Route", "Net Sales")
    assert pages.state.draft.revision.number == number

    pages.choose("keep", "remove_unpivot")
    assert [column.source_name for column in pages.map.columns] == [column.source_name for column in first.columns]
    assert (pages.map.unpivot, pages.map.meta.primary_key, pages.state.outcome.blockers) == (None, ["store"], [])
    undo(team, pages)
    assert pages.state.outcome.sums == {"net_sales": Decimal("366.5")}


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ({"columns": []}, "Tick at least one"),
        ({"columns": ["Apr"]}, "no column Apr"),
        ({"name_to": "Store"}, "has a column of that name"),
        ({"value_to": "Month"}, "both of its new columns"),
    ],
)
def test_a_wrong_form_is_shown_again_with_the_cause(wide, form, words):
    reply = wide.post("keep", "unpivot", **{"columns": MONTHS, "name_to": "Month", "value_to": "Amount"} | form)
    assert words in text_of(reply).partition("Not saved.")[2]
    assert "Save the unpivot" in reply.text


def test_a_total_that_is_unpivoted_too_is_pointed_out_to_the_reviewer(pages_at, team):
    wide = pages_at(WIDE.replace(",".join(MONTHS), "Web,Shop,Market").encode())
    unpivot(wide, ["Web", "Shop", "Market", "Total"], "Channel")
    team.prepare(wide.table_id)
    team.submit(wide.table_id)
    review = text_of(client_of(team.gil).get(reverse("review:page", args=[wide.table_id]), follow=True))
    for shown in wide.read("keep"), review, wide.state.bundle.open().files["assumptions.md"]:
        assert "Total adds up the other unpivoted columns" in shown


def test_a_new_month_blocks_the_map_until_it_is_unpivoted_too(wide, team):
    team.approve(wide.table_id)
    deliver(team, wide, "Store,Feb 2024,Mar 2024,Apr 2024,Total\nNorth,,4,1.25,5.25\nSouth,2,3,5,10\n")
    assert sorted(found.code for found in wide.state.outcome.blockers) == ["column_unmapped", "unknown_column"]
    assert "column_new" in open_kinds(wide.table_id)
    reply = wide.get("keep")
    assert "like the unpivoted columns: Apr 2024. No longer in the source: Jan 2024." in text_of(reply)
    assert 'value="Feb%202024,Mar%202024,Apr%202024"' in reply.text
    unpivot(wide, ["Feb 2024", "Mar 2024", "Apr 2024"])
    assert (wide.state.outcome.blockers, wide.state.outcome.sums) == ([], {"amount": Decimal("15.25")})


def test_next_years_file_shares_no_month_with_the_map(wide, team):
    team.edit(wide.table_id)
    deliver(team, wide, WIDE.replace("2024", "2025"))
    assert "Follow the source" in wide.read("keep")
    unpivot(wide, [name.replace("2024", "2025") for name in MONTHS])
    assert (wide.state.outcome.blockers, wide.state.outcome.sums) == ([], {"amount": Decimal("44.75")})
    assert wide.state.draft.undecided == []


def test_a_personal_column_that_joins_the_unpivot_has_its_values_dropped(pages_at):
    pages = pages_at(CONTACTS)
    unpivot(pages, ["Note"], "Field", "Text")
    assert "Text" not in pages.state.masked
    unpivot(pages, ["Note", "Email"], "Field", "Text")
    assert ("Text" in pages.state.masked, pages.map.column("Text").is_kept) == (True, False)


def test_another_new_column_can_stay_a_column(wide, team):
    team.edit(wide.table_id)
    deliver(team, wide, "Store,Jan 2024,Feb 2024,Mar 2024,Total,Region\nNorth,1.5,2,3,6.5,N\nSouth,1,2,3,6,S\n")
    assert "New in the source: Region." in wide.read("keep")
    wide.choose("keep", "leave_as_columns", columns=["Region"])
    assert (wide.map.column("Region") is not None, wide.state.outcome.blockers) == (True, [])


def test_another_years_table_starts_from_this_map(wide, team):
    other = StepPages(team.ana, team.upload(WIDE.replace("2024", "2025").encode(), "next_year"))
    other.choose("keep", "remove_unpivot")
    proposal = reuse.from_table(other.state, wide.state.table)
    reuse.apply(proposal, warns_of_review=False, actor=team.ana)
    run_jobs()
    assert "The unpivot also takes Jan 2025, Feb 2025 and Mar 2025." in proposal.notes
    assert (other.state.outcome.blockers, other.state.outcome.silver_rows) == ([], 8)


def test_what_is_unpivoted_from_a_masked_column_is_masked(pages_at):
    pages = pages_at(CONTACTS)
    form = {"columns": ["Note", "Email"], "name_to": "Field", "value_to": "Text"}
    shown = [text_of(pages.client.post(reverse("steps:unpivot_preview", args=[pages.table_id]), form))]
    unpivot(pages, **form)
    assert pages.state.masked == {"Note", "Email", "Text"}
    shown += [pages.read("keep", column="Text"), pages.read("keep", add="unpivot"), source_rows(pages)]
    addresses = [reverse(name, args=[pages.table_id]) for name in ("profile:rows", "steps:sample", "profile:overview")]
    shown += [pages.client.get(address).text for address in addresses]
    assert not any("zelda" in page for page in [*shown, pages.state.bundle.text, str(pages.state.profile)])
    pages.choose("keep", "remove_unpivot")
    assert pages.state.masked == {"Email", "Text"}


def test_cells_that_are_marked_as_personal_stay_masked_under_any_name(wide, team):
    def mark(source_map):
        source_map.column("Amount").pii = True

    assert "8.25" in source_rows(wide)
    team.edit(wide.table_id, mark)
    team.answer_all(wide.table_id)
    assert "Amount" not in wide.state.masked, "governance has ruled, and no later change has ended that"
    unpivot(wide, MONTHS, value_to="Pay")
    assert "Pay" in wide.state.masked
    wide.choose("keep", "remove_unpivot")
    assert wide.state.masked >= set(MONTHS)
    assert "8.25" not in source_rows(wide)


def test_destroying_the_snapshot_destroys_the_unpivoted_values(wide, destroy):
    stored = UnpivotedProfile.objects.get()
    assert "North" in str(wide.state.profile)
    assert b"North" not in stored.counts_json.encode() + bytes(stored.sealed_values)
    destroy(wide.table_id)
    assert "North" not in str(wide.state.profile) + wide.read("keep", add="unpivot")
    unpivot(wide, MONTHS[:2])
    assert "Mar 2024" in wide.listed("keep")


def test_a_table_with_no_data_yet_can_be_unpivoted(team):
    pages = StepPages(team.ana, tables.add_scaffold("plan", ["Store", *MONTHS], actor=team.ana).pk)
    assert "No row has been measured" in pages.read("keep")
    unpivot(pages, MONTHS)
    assert pages.listed("keep") == ["Store", "Month", "Amount"]


@pytest.mark.lengthy
def test_every_page_of_an_approved_table_opens(wide, team, sandbox):
    team.approve(wide.table_id)
    assert build_of(wide.table_id).blueprint.outcome.unpivot.rows == 8
    seen, waiting = set(), [state_of(wide.table_id).table.get_absolute_url()]
    while waiting:
        reply = wide.client.get(address := waiting.pop(), follow=True)
        assert reply.status_code < 400, address
        page = reply.text if reply.get("Content-Type", "").startswith("text/html") else ""
        links = set(map(unescape, re.findall(f'href="(/tables/{wide.table_id}/[^"#?]*)', page))) - seen
        seen |= links
        waiting += links
    assert len(seen) > 30
