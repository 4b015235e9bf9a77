import pytest

from seshat_engine.maps.steps import filters, grain, keep
from seshat_engine.profile.drift import find_drift
from seshat_engine.profile.issues import top_issues
from seshat_engine.profile.rows import rows_behind
from tests.seshat_engine.maps.orders import changed, order_lines, renamed, shuffled, table_of, without
from tests.seshat_engine.maps.tables import choose

LINES = order_lines(40)
WITH_A_TWIN = [*LINES, LINES[7]]


def counted(lines, name="Row ID", start=1, step=1):
    return [{name: str(start + n * step)} | line for n, line in enumerate(lines)]


def test_the_business_columns_are_the_key_and_their_repeats_go_to_the_data_owner(typed):
    table = table_of(typed, counted(WITH_A_TWIN))
    assert (table.map.meta.primary_key, table.profile.keys[0]) == (["order_id", "product_id"], ["Row ID"])
    issue = next(one for one in top_issues(table.profile) if one.code == "alike_rows")
    twins = rows_behind(table.snapshot, table.profile, issue.query, masked=())
    assert (issue.rows, [row.number for row in twins.rows]) == (1, [8, len(WITH_A_TWIN)])
    assert "only counts the rows" in next(one.caution for one in grain.offers(table.profile) if one.is_unique)

    question = table.questions(table.map)["repeats"]
    assert (question.owner, table.blockers(table.map)) == ("data_owner", {"key_not_unique"})
    assert "in all but Row ID" in question.why
    finished = table.run(choose(question, "number", table.map))
    assert (finished.blockers, finished.silver_rows) == ([], len(WITH_A_TWIN))


def test_twins_that_are_dropped_by_their_counter_are_kept_if_the_data_owner_says_so(typed):
    table = table_of(typed, counted(WITH_A_TWIN))
    last = filters.condition("Row ID", "equals", [str(len(WITH_A_TWIN))])
    dropping = filters.add_filter(table.profile, table.map, [last], "Loaded twice.")
    question = table.questions(dropping)["repeats"]
    assert (question.current.startswith("Rows are dropped where"), table.run(dropping).silver_rows) == (
        True,
        len(LINES),
    )
    assert question.subject_in(dropping) != table.questions(table.map)["repeats"].subject_in(table.map)
    kept = choose(question, "number", dropping)
    assert (table.run(kept).silver_rows, table.run(question.restore(kept)).silver_rows) == (
        len(WITH_A_TWIN),
        len(LINES),
    )


def test_choosing_the_counter_does_not_hide_the_twins_from_the_data_owner(typed):
    table = table_of(typed, counted(WITH_A_TWIN))
    assert "in all but Row ID" in table.questions(grain.set_key(table.profile, table.map, ["Row ID"]))["repeats"].why


@pytest.mark.parametrize("with_counter", [counted, list])
def test_an_answer_on_a_few_repeats_outlasts_one_more_but_not_a_double_load(typed, with_counter):
    few, more, doubled = (
        table_of(typed, with_counter(lines)) for lines in (WITH_A_TWIN, [*WITH_A_TWIN, LINES[9]], WITH_A_TWIN * 2)
    )
    numbered = choose(few.questions(few.map)["repeats"], "number", few.map)
    subjects = [table.questions(numbered)["repeats"].subject_in(numbered) for table in (few, more, doubled)]
    assert subjects[0] == subjects[1] != subjects[2]
    [drift] = [one for one in find_drift(few.profile, doubled.profile) if one.kind == "duplicate_rows"]
    assert f"went from 1 to {len(WITH_A_TWIN) + 1}" in drift.message


COUNTERS = {
    "from 0": counted(LINES, "index", 0),
    "with gaps": counted(LINES, "Row Number", 5, 7),
    "shuffled": shuffled(counted(LINES, "id")),
    "pandas": counted(LINES, "Unnamed: 0", 0),
    "no name": counted(LINES, "column_1"),
    "a sign": counted(LINES, "#"),
    "serial": counted(LINES, "S.No"),
    "German": counted(LINES, "Lfd. Nr."),
    "an unknown language": counted(LINES, "Pořadí"),
    "a line of the file": counted(LINES, "Line"),
}


@pytest.mark.parametrize("lines", COUNTERS.values(), ids=COUNTERS)
def test_a_counter_is_never_the_key(typed, lines):
    table = table_of(typed, lines)
    assert table.profile.row_counters == [next(iter(lines[0]))]
    assert (table.map.meta.primary_key, table.blockers(table.map)) == (["order_id", "product_id"], set())


ORDERS = changed(order_lines(40, [1]), order_id=lambda n, _: n + 1, order_date=lambda n, _: f"2024-01-1{n // 20}")
CATALOGUE = [{"product_id": str(n), "name": f"Tea {n}", "price": f"{n}.50"} for n in range(1, 30)]
IDENTIFIERS = {
    "order_id": ORDERS,
    "id": renamed(ORDERS, order_id="id"),
    "objednavka_id": renamed(ORDERS, order_id="Objednávka ID"),
    "product_id": CATALOGUE,
    "no": without(renamed(CATALOGUE, product_id="No"), "name"),
    "payment_id": counted(LINES, "payment_id"),
}


@pytest.mark.parametrize(("key", "lines"), IDENTIFIERS.items(), ids=IDENTIFIERS)
def test_a_real_identifier_that_counts_up_stays_the_key(typed, key, lines):
    table = table_of(typed, lines)
    assert (table.profile.row_counters, table.map.meta.primary_key) == ([], [key])


@pytest.mark.parametrize(
    "lines",
    [
        without(LINES * 2, "order_id"),
        [line | {"order_id": ""} if n == 3 else line for n, line in enumerate(WITH_A_TWIN)],
        without([*CATALOGUE, CATALOGUE[0]], "name"),
    ],
    ids=["no id at all", "an id with a blank", "a list of things"],
)
def test_with_no_other_key_every_row_can_still_be_kept(typed, lines):
    table = table_of(typed, counted(lines))
    assert table.map.meta.primary_key
    assert "row_id" not in table.map.meta.primary_key
    finished = table.run(choose(table.questions(table.map)["repeats"], "number", table.map))
    assert (finished.blockers, finished.silver_rows) == ([], len(lines))


def test_the_status_of_a_key_follows_the_map_and_the_next_file(typed):
    table, later = table_of(typed, counted(LINES)), table_of(typed, counted(WITH_A_TWIN))
    profile, first = table.profile, table.map
    states = {
        "proved": (profile, first),
        "repeats": (later.profile, first),
        "numbered": (later.profile, grain.set_occurrence(later.profile, first, True)),
        "untested": (profile, grain.set_key(profile, first, ["account"])),
        "dropped": (profile, keep.drop(profile, first, ["order_id"])),
        "none": (profile, grain.clear_key(profile, first)),
    }
    assert [grain.key_state(*pair).status for pair in states.values()] == list(states)
