"""A declared rename leaves the map as decided as it was, and needs only a new signature."""

import random

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services import answers, delivering, maps, renames, reuse, tables
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.questions.models import Answer
from apps.sources.connections import add_connection
from apps.workflow.state import state_of
from seshat_engine.maps.renaming import rename_faults
from tests.apps.chain.renames.renaming import WAYS, declare, deliver, month, rename, sign, still_to_do, undo_last
from tests.apps.chain.sources.months import csv_of, receive, renamed, without
from tests.apps.golden_set import approve_golden_set
from tests.apps.team import client_of, run_jobs
from tests.golden.exporting import MAPS, SET, TABLES, map_of, rows_of

NAMES = {"Amount": "Col F", "Customer ID": "Col D", "Customer Name": "Col C", "Sale": "Col A", "Sold On": "Col B"}
# Until it is declared, a column that could hold what a masked one did is held, and only governance ends that.
WITH_TELLING_NAMES = {"Amount": "Net Amount", "Customer ID": "Col D", "Customer Name": "Col C", "Sold On": "Col B"}
TOTAL = {"Amount": "Col F"}


def records(table):
    decisions = table.decisions.values_list("pk", "decided_by", "created_at", "fingerprint")
    return list(decisions), list(Answer.objects.values_list("pk", "answered_by", "created_at", "stands_for"))


@pytest.mark.parametrize("way", WAYS)
def test_several_renames_need_one_signature_and_nothing_else(team, till, way):
    before = state_of(till)
    made, star = records(before.table), before.draft.source_map.gold_star.placements()
    numbers = [item.id for item in before.questions.items if item.status == "answered"]
    names = NAMES if way == WAYS[0] else WITH_TELLING_NAMES
    state = rename(team, month(2), names, way)
    assert still_to_do(state) == []
    assert [one.source_name for one in state.draft.source_map.columns] == list(renamed(month(2), names))
    assert (state.draft.source_map.gold_star.placements(), records(state.table)) == (star, made)
    assert [item.id for item in state.questions.items if item.status == "answered"] == numbers
    assert state.outcome.silver_rows == (40 if way == "after replacing all" else 80)
    assert state.masked == {"Customer Name", "Col C"}
    assert [one.code for one in state.gate_blockers] == ["not_submitted"]
    sign(team)

    deliver(team, renamed(month(3), names))
    assert state_of(till).is_cleared
    assert still_to_do(state_of(till)) == []


def test_the_reviewer_and_the_auditor_see_a_rename_and_who_really_decided(team, till):
    names = WITH_TELLING_NAMES
    deliver(team, renamed(month(2), names))
    renames.declare(till, names, actor=team.max)
    run_jobs()
    team.submit(till)
    page = client_of(team.gil).get(reverse("review:page", args=[till]), follow=True)
    [comparison] = page.context["comparisons"]
    said = [f"The source column {old} is renamed {new}." for old, new in names.items()]
    assert sorted(one.sentence for one in comparison.changes) == sorted(said)
    assert (comparison.details, comparison.answers, comparison.reasons) == ([], [], [])
    assertNotContains(page, "declare the rename")
    bundle = state_of(till).rounds.pending.submission.bundle.open()
    assert {(one.by, one.carried_by) for one in bundle.decisions if one.subject == "Col D"} == {
        (str(team.ana), str(team.max))
    }
    ruling = next(one for one in bundle.questions if one.owner == "governance")
    assert (ruling.answered_by, ruling.carried_by) == (str(team.gil), str(team.max))
    assert {one.old: one.new for one in bundle.renames} == names
    assert team.max.pk in state_of(till).rounds.editor_ids
    assertContains(client_of(team.gil).get(reverse("history:revisions", args=[till])), said[0])
    assertContains(client_of(team.gil).get(reverse("questions:memo", args=[till])), "Carried through a")


def test_what_the_new_data_itself_moved_is_decided_again(team, till):
    cells = month(2)
    cells["Amount"][0] = ""
    assert still_to_do(rename(team, cells, TOTAL)) == [(4, "Col F"), "money:Col F"]


def test_a_column_is_renamed_again_and_then_back(team, till):
    rename(team, month(2), NAMES)
    again = {new: f"Field {new[-1]}" for new in NAMES.values()}
    assert still_to_do(rename(team, renamed(month(3), NAMES), again)) == []
    deliver(team, month(4))  # an earlier name is read as the latest, so this needs nothing
    assert (state_of(till).draft.run.counts.column_count, still_to_do(state_of(till))) == (6, [])
    declare(team, {again[new]: old for old, new in NAMES.items()})
    state = state_of(till)
    assert (list(state.draft.run.counts.by_name), still_to_do(state)) == (list(month(1)), [])
    assert state.draft.source_map.columns == state.rounds.in_force.submission.revision.source_map.columns
    assert state.masked == {"Customer Name", "Col C", "Field C"}


def test_one_month_under_another_name_is_folded_afterwards(team, till):
    deliver(team, renamed(month(2), TOTAL))
    deliver(team, month(3))
    with pytest.raises(Invalid):  # which would put the new entry in the place of the decided one
        renames.declare(till, {"Col F": "Amount"}, actor=team.ana)
    declare(team, TOTAL)
    assert (state_of(till).draft.run.counts.by_name["Col F"].blank_count, still_to_do(state_of(till))) == (0, [])


def test_a_warehouse_column_is_renamed_and_renamed_back(team, warehouse):
    cells = month(1)
    name, header = "bronze.renamed_till", ", ".join(f'"{one}"' for one in cells)
    rows = ", ".join(map(repr, zip(*cells.values(), strict=True)))
    warehouse.sql(f"CREATE TABLE {name} AS SELECT * FROM (VALUES {rows}) AS made_up ({header})")
    warehouse.sql(f"GRANT SELECT ON {name} TO PUBLIC")
    connection = add_connection("dw", warehouse.dsn(), actor=team.ada)
    table_id = tables.add_warehouse_table(connection, *name.split("."), actor=team.ana).table_id
    run_jobs()
    team.approve(table_id)
    signed = state_of(table_id).draft.source_map
    for names in (WITH_TELLING_NAMES, {new: old for old, new in WITH_TELLING_NAMES.items()}):
        for old, new in names.items():
            warehouse.sql(f'ALTER TABLE {name} RENAME "{old}" TO "{new}"')
        tables.profile_again(table_id, actor=team.ana)
        run_jobs()
        declare(team, names, table_id)
        assert still_to_do(state_of(table_id)) == []
        sign(team, table_id)
    assert state_of(table_id).draft.source_map.columns == signed.columns
    assert state_of(table_id).masked == {"Customer Name", "Col C"}


def test_a_second_click_changes_nothing(team, till):
    deliver(team, renamed(month(2), TOTAL))
    first = renames.declare(till, TOTAL, actor=team.ana)
    assert renames.declare(till, TOTAL, actor=team.ana) == first
    run_jobs()
    revision = state_of(till).draft.revision
    assert renames.declare(till, TOTAL, actor=team.max) is None
    assert (state_of(till).draft.revision, revision.table.renames.count()) == (revision, 1)


def test_a_delivery_with_a_rename_is_profiled_once(team, till):
    assert rename(team, month(2), TOTAL).table.profile_runs.count() == 2
    [drift] = [one for one in state_of(till).draft.run.drift if one.kind.startswith("column")]
    assert (drift.message, drift.is_breaking) == ("Amount is now called Col F.", False)


def test_a_rename_outlasts_a_cancelled_profile(team, till):
    deliver(team, renamed(month(2), TOTAL))
    jobs.cancel(renames.declare(till, TOTAL, actor=team.ana), actor=team.ana)
    assertContains(client_of(team.ana).get(reverse("renames:declare", args=[till])), "A rename waits for a profile")
    tables.profile_again(till, actor=team.ana)
    run_jobs()
    assert still_to_do(state_of(till)) == []


def test_a_rename_goes_with_a_delivery_that_was_never_taken_in(team, till):
    choices = delivering.DeliveryChoices(mode="append", new_names=TOTAL)
    job = delivering.confirm(till, receive(team, renamed(month(2), TOTAL), till), choices, actor=team.ana)
    jobs.cancel(job, actor=team.ana)
    delivering.take_back(till, 2, actor=team.ana)
    run_jobs()
    assert not state_of(till).table.renames.exists()
    assert state_of(till).is_cleared


def test_a_rename_stands_when_its_delivery_is_taken_back_until_it_is_undone(team, till):
    signed = state_of(till).draft.source_map
    rename(team, month(2), {"Customer ID": "Col D"})
    delivering.take_back(till, 2, actor=team.ana)
    run_jobs()
    assert (still_to_do(state_of(till)), state_of(till).outcome.silver_rows) == ([], 40)
    state = undo_last(team)
    assert "Col D" not in state.draft.run.counts.by_name
    assert state.draft.source_map == signed
    assert still_to_do(state) == []


@pytest.mark.parametrize("way", WAYS[1:])
def test_undoing_a_rename_leaves_the_table_as_if_it_had_never_been_declared(team, till, way):
    deliver(team, renamed(month(2), TOTAL), mode="append" if way == WAYS[1] else "replace")
    undeclared = state_of(till)
    source_map, to_do = undeclared.draft.source_map, still_to_do(undeclared)
    declare(team, TOTAL)
    state = undo_last(team)
    assert (state.draft.source_map, still_to_do(state)) == (source_map, to_do)
    declare(team, TOTAL)
    assert still_to_do(state_of(till)) == []


def test_only_the_last_rename_of_a_column_can_be_undone(team, till):
    first = rename(team, month(2), TOTAL).table.renames.get()
    rename(team, renamed(month(3), TOTAL), {"Col F": "Net"})
    with pytest.raises(Conflict, match="renamed again"):
        renames.undo(till, first.pk, actor=team.ana)


def test_going_back_to_an_earlier_revision_keeps_the_new_names(team, till):
    team.edit(till, lambda source_map: setattr(source_map.column("Amount"), "currency", "EUR"))
    state = rename(team, month(2), TOTAL)
    reuse.apply(reuse.undo(state), warns_of_review=False, actor=team.ana)
    source_map = state_of(till).draft.source_map
    assert (source_map.column("Amount"), source_map.column("Col F").currency) == (None, None)


def test_a_chosen_option_stays_chosen_and_can_still_be_taken_back(team, till):
    asked = next(item for item in state_of(till).questions.items if item.question.key == "money:Amount")
    answers.answer(till, asked.id, option="not_summed", note="", subject=asked.subject, actor=team.ana)
    item = rename(team, month(2), TOTAL).questions.find(asked.id)
    assert (item.status, item.is_held_over, item.raised.column) == ("answered", True, "Col F")
    answers.answer(till, asked.id, option="back", note="", subject=item.subject, actor=team.ana)
    assert state_of(till).draft.source_map.gold_star.fact.additive_money_measures == ["amount"]


def test_a_scaffolds_typed_name_is_renamed_to_the_datas(team):
    tables.add_scaffold("till", list(renamed(month(1), {"Amount": "Amt"})), actor=team.ana)
    team.edit("till", lambda source_map: setattr(source_map.column("Amt"), "unit", "coins"))
    deliver(team, month(1), mode="replace")
    declare(team, {"Amt": "Amount"})
    source_map = state_of("till").draft.source_map
    assert (source_map.column("Amount").unit, source_map.column("Amount").rename_to) == ("coins", "amt")
    assert len(source_map.columns) == len(month(1))


def test_only_a_column_that_left_can_become_one_that_arrived(team, till):
    deliver(team, without(renamed(month(2), TOTAL), "Item"))
    for names, cause in [
        ({"Sale": "Col F"}, "No column named"),
        ({"Amount": "Sale"}, "did not arrive"),
        ({"Amount": "Col F", "Item": "Col F"}, "same new name"),
        ({}, "at least one"),
    ]:
        with pytest.raises(Invalid, match=cause):
            renames.declare(till, names, actor=team.ana)
    with pytest.raises(Forbidden):
        renames.declare(till, TOTAL, actor=team.gil)
    assert not state_of(till).table.renames.exists()
    assert not Job.objects.unfinished().exists()


def test_the_page_is_led_to_recommends_and_declares(team, till):
    ana, url = client_of(team.ana), reverse("renames:declare", args=[till])
    assertContains(ana.get(url), "No column has left as another arrived")
    deliver(team, renamed(month(2), {"Item": "Product", "Customer Name": "Col C"}))
    assertContains(ana.get(reverse("table", args=[till])), url)
    page = ana.get(url)
    assertNotContains(page, "Madeup")
    left = [column for column, _ in page.context["left"]]
    best = {one.name: (one.candidates[0].name, one.candidates[0].is_recommended) for one in left}
    assert best == {"Customer Name": ("Col C", True), "Item": ("Product", True)}
    assertContains(ana.post(url, {left[0].field: "gone"}), "changed after you opened")
    assert ana.post(url, {one.field: one.likeliest[0][0] for one in left}).status_code == 302
    run_jobs()
    assertContains(ana.get(url), "Every decision and answer stands")
    assertNotContains(ana.get(reverse("table", args=[till])), "columns-left")


def test_the_api_lists_declares_and_undoes(team, till):
    ana, url = client_of(team.ana), f"/api/v1/tables/{till}/renames"
    deliver(team, renamed(month(2), TOTAL), mode="replace")
    assert ana.get(url).json()["left"][0]["candidates"][0]["name"] == "Col F"
    assert ana.post(f"{url}/declare", {"renames": [{"old": "Amount", "new": "Col F"}]}, "application/json").json()[
        "job"
    ]
    run_jobs()
    [declared] = ana.get(url).json()["declared"]
    assert (declared["declared_by"], declared["is_carried"]) == ("ana", True)
    assert ana.post(f"{url}/undo", {"id": declared["id"]}, "application/json").status_code == 202
    assert ana.post(f"{url}/undo", {"id": declared["id"]}, "application/json").status_code == 409


@pytest.mark.lengthy
@pytest.mark.parametrize("table", [*TABLES, "lines"])
def test_renaming_every_column_of_a_golden_map_leaves_it_decided(team, table):
    """In two seeded halves, so that rules read renamed and unrenamed columns side by side."""
    if table in SET:
        approve_golden_set(team)
    else:
        team.upload((MAPS / f"{table}.csv").read_bytes(), table)
        maps.replace_map(table, map_of(table).to_plain(), seen_revision=1, actor=team.ana)
        team.approve(table)
    before, (header, rows) = state_of(table), rows_of(table)
    figures = before.outcome.silver_rows, before.outcome.sums, before.outcome.flags
    free = [name for name in header if not list(rename_faults(before.draft.source_map, {name: "x"}))]
    random.Random(17).shuffle(free)
    for half in free[::2], free[1::2]:
        names = {name: f"Field {header.index(name)}x" for name in half}
        header = [names.get(name, name) for name in header]
        quoted = [['"{}"'.format(cell.replace('"', '""')) for cell in row] for row in rows]
        job = team.deliver(
            table, csv_of(dict(zip(header, zip(*quoted, strict=True), strict=True))), "replace", new_names=names
        )
        state = state_of(table)
        assert (job.error, still_to_do(state), state.blockers) == ("", [], [])
        assert (state.outcome.silver_rows, state.outcome.sums, state.outcome.flags) == figures
