"""What someone meets who accepts every recommendation, and someone who overrules one."""

import json
from decimal import Decimal
from functools import partial

from pytest_django.asserts import assertContains, assertNotContains

from apps.profiling.models import ProfileRun
from apps.workflow.state import state_of
from apps.workflow.status import status_of
from seshat_engine.maps.document import MEASURE
from seshat_engine.maps.star import edits
from seshat_engine.maps.steps import filters
from tests.apps.chain.questions.asking import MEMO, answer, edit, item_of
from tests.apps.team import client_of, run_jobs
from tests.seshat_engine.maps.orders import changed, csv_of, order_lines

LINES = order_lines(30)
sum_freight = partial(edits.place, names=["freight"], where=MEASURE)


def memo_with_totals(person):
    client = client_of(person)
    client.post(f"{MEMO}readings/")
    run_jobs()
    return client.get(MEMO)


def blocker_codes():
    return {blocker.code for blocker in state_of("sales").blockers}


def test_summing_freight_closes_the_way_until_the_owner_has_seen_both_totals(team):
    team.upload(csv_of(LINES))
    assertContains(client_of(team.ana).get("/tables/sales/profile/"), "freight repeats on the rows of each order_id")
    team.prepare("sales")
    assert blocker_codes() == set()

    edit(team, sum_freight)
    edit(team, partial(filters.add_filter, conditions=[filters.condition("quantity", "equals", ["1"])], reason="Gifts"))
    assert (item_of("repeated:freight").status, bool(blocker_codes())) == ("open", True)
    kept, page = [line for line in LINES if line["quantity"] != "1"], memo_with_totals(team.dee)
    once = sum({line["order_id"]: Decimal(line["freight"]) for line in kept}.values())
    assertContains(
        page, f"<b>{sum(Decimal(line['freight']) for line in kept):,}</b> on every row, and to <b>{once:,}</b>"
    )

    answer(team.dee, "repeated:freight", option="not_summed")
    run_jobs()
    assert (blocker_codes(), "freight" in state_of("sales").outcome.sums) == (set(), False)
    edit(team, sum_freight)
    assert item_of("repeated:freight").status == "open"


def test_a_counter_and_a_far_date_are_settled_by_the_owner_and_the_map_is_approved(team):
    lines = [*LINES, LINES[3], LINES[0] | {"order_id": "9", "order_date": "9999-12-31"}]
    team.upload(csv_of(changed(lines, row_id=lambda n, _: n)))
    team.edit("sales")
    overview = client_of(team.ana).get("/tables/sales/profile/")
    assertContains(overview, "Only a row counter")
    assertContains(overview, "apart from <bdi>row_id</bdi>")
    assertContains(client_of(team.ana).get("/tables/sales/profile/rows/?kind=alike"), "twins together")
    assertContains(memo_with_totals(team.dee), "a calendar of 2,913,174 days")
    answer(team.dee, "repeats", option="number")
    answer(team.dee, "calendar:order_date", option="drop")
    run_jobs()
    team.approve("sales")
    state = state_of("sales")
    assert (state.is_cleared, state.outcome.silver_rows, state.outcome.date_span[1].year) == (
        True,
        len(LINES) + 1,
        2024,
    )


def test_a_map_that_postgresql_cannot_build_cannot_be_submitted(team):
    team.upload(csv_of(changed(LINES, order_id=lambda n, line: line["order_id"] * (1 if n else 700))))
    team.prepare("sales")
    assert "postgres_limit" in blocker_codes()


def test_a_table_approved_on_a_profile_that_never_looked_stays_approved_with_a_warning(team):
    team.upload(csv_of(LINES))
    stored = json.loads(state_of("sales").draft.run.counts_json)
    new = ("repeated_amounts", "far_dates", "row_counters", "alike_rows")
    ProfileRun.objects.update(counts_json=json.dumps({key: one for key, one in stored.items() if key not in new}))
    assertNotContains(client_of(team.ana).get("/tables/sales/profile/"), "freight is summed")
    edit(team, sum_freight)
    team.approve("sales")
    assertContains(client_of(team.ana).get("/tables/sales/profile/"), "freight is summed, but repeats")
    assert (state_of("sales").is_cleared, len(status_of(state_of("sales")).warnings)) == (True, 1)


def test_the_profiles_good_marks_go_when_one_row_makes_them_false(team):
    team.upload(csv_of(LINES))
    team.upload(csv_of([*LINES, LINES[0] | {"line_total": "0.05"}]), "broken")
    sound, broken = (client_of(team.ana).get(f"/tables/{name}/profile/") for name in ("sales", "broken"))
    for mark in ("the likeliest grain", '<span class="good">Holds</span>'):
        assertContains(sound, mark)
        assertNotContains(broken, mark)
