"""The review tells a bulk acceptance from a choice made for that column."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from apps.chain.services import review
from apps.mapping.models import Decision, TeamDefault
from apps.workflow.state import state_of
from seshat_engine.exports import layout
from tests.apps.chain.questions.asking import RULING, answer, rename
from tests.apps.chain.steps.working import StepPages, text_of


def methods(pages, step):
    return {name: one.method for (number, name), one in pages.state.draft.decisions.items() if number == step}


def test_the_reviewer_reads_and_signs_how_each_column_was_decided(team, sales):
    pages = StepPages(team.ana, sales)
    pages.choose("keep", "accept", columns=["Total"])
    pages.choose("keep", "accept", columns=["Item", "Category"])
    pages.choose("keep", "keep_or_drop", columns=["Paid By", "Coupon Used"], decision="drop")
    pages.choose("keep", "accept_all")
    pages.choose("grain", "decide", decide="true")
    team.prepare(sales)
    team.submit(sales)
    bundle = pages.state.bundle.open()
    made = {one.subject: one.method for one in bundle.decisions if one.step == 1}
    assert [made[name] for name in ("Total", "Item", "Paid By", "Sale ID")] == ["chosen", "bulk", "together", "bulk"]
    assert "| `Total` | " in next(
        line for line in bundle.files[layout.ASSUMPTIONS].splitlines() if "chosen individually" in line
    )
    page = text_of(StepPages(team.gil, sales).client.get(f"/tables/{sales}/review/", follow=True))
    assert "1 column chosen individually Total" in page
    assert f"{len(made) - 3} columns accepted in bulk" in page
    assert "2. Grain and key The whole step chosen individually" in page
    assert "Step 1: chosen individually. Steps 3 and 4: sent with a whole map through the API." in page


def test_deciding_a_column_replaces_its_bulk_acceptance_but_never_withdraws_a_submission(team, sales):
    pages = StepPages(team.ana, sales)
    pages.choose("keep", "accept_all")
    for _ in range(2):
        pages.choose("keep", "keep_or_drop", "Total", decision="keep", decide="true")
    assert [one.method for one in Decision.objects.filter(subject="Total")] == ["bulk", "chosen"]
    assert "chosen individually" in pages.read("keep", column="Total")
    team.prepare(sales)
    team.submit(sales)
    pages.choose("keep", "keep_or_drop", "Item", decision="keep", decide="true")
    assert (methods(pages, 1)["Item"], bool(pages.state.rounds.pending)) == ("bulk", True)


def test_what_came_from_elsewhere_is_not_passed_off_as_the_recommendation(team, sales):
    team.edit(sales, rename("Total", "revenue"))
    pages = StepPages(team.ana, team.upload(table_id="later"))
    client, at = pages.client, "/tables/later/reuse/"
    client.post(f"/tables/{sales}/reuse/defaults/", {"step": 4, "name": "Shop names"})

    def accept(preview):
        client.post(f"{at}apply/", {"proposal": preview.context["signed"]})
        pages.choose("columns", "accept_all")
        return methods(pages, 4)["Total"]

    def upload(route, field, download, old, new):
        return client.post(
            f"{at}{route}/", {field: SimpleUploadedFile(download, client.get(at + download).content.replace(old, new))}
        )

    assert accept(client.get(f"{at}defaults/{TeamDefault.objects.get().pk}/")) == "default"
    assert methods(pages, 4)["Sale ID"] == "bulk"
    assert accept(upload("sheet", "sheet", "columns.csv", b",revenue,", b",takings,")) == "sheet"
    assert accept(upload("import", "map_file", "source-map.yaml", b"takings", b"income")) == "file"
    team.edit(sales, rename("Total", "turnover"))
    assert accept(client.get(f"{at}table/", {"other": sales})) == "table"


def test_a_decision_that_an_answer_overturned_says_so(team, sales):
    team.edit(sales)
    answer(team.oli, RULING, option="drop")
    assert state_of(sales).draft.decisions[3, "Customer Ref"].method == "answer"


def test_a_decision_stored_without_a_method_is_shown_as_neither_and_signed_as_before(team, sales):
    team.prepare(sales)
    with connection.cursor() as cursor:  # as the migration leaves earlier decisions
        cursor.execute("SET LOCAL session_replication_role = replica; UPDATE mapping_decision SET method = ''")
    review.approve(sales, digest=team.submit(sales), comment="", actor=team.gil)
    bundle = json.loads(state_of(sales).bundle.text)
    assert {key for one in bundle["decisions"] for key in one} == {"step", "subject", "by", "on", "reason"}
    assert "| Step | About | By | On | Why |" in bundle["files"][layout.ASSUMPTIONS]
    page = text_of(StepPages(team.gil, sales).client.get(f"/tables/{sales}/review/", follow=True))
    assert "not recorded how" in page
    assert "in bulk" not in page
    assert "chosen individually" not in page
