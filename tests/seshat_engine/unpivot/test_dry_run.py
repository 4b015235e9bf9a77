from datetime import date
from decimal import Decimal

import pytest

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import rows_behind
from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.trial import try_map
from tests.seshat_engine.dryrun.maps import build_map, codes, drop, keep, when
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.unpivot.wide import HEADER, MONTHS, ROWS, wide_map


@pytest.fixture
def wide(tmp_path):
    return snapshot_of(tmp_path, HEADER, ROWS)


def tried(snapshot, plain):
    return dry_run(snapshot, SourceMap.from_plain(plain))


def test_the_ledger_adds_up_and_its_counts_open_their_rows(wide):
    plain = wide_map(filters=[[when("Sales", "less_than", value="2")]])
    outcome = tried(wide, plain)
    assert outcome.blockers == []
    assert outcome.unpivot.arithmetic == "3 source rows x 3 columns - 4 blank cells = 5 unpivoted rows"
    assert (outcome.source_rows, outcome.mapped_rows, outcome.dropped_rows, outcome.silver_rows) == (3, 5, 1, 4)
    assert (outcome.sums, outcome.date_span) == ({"sales": Decimal("19.5")}, (date(2024, 1, 1), date(2024, 3, 1)))
    assert (outcome.source_key.columns, outcome.source_key.total) == (["Store"], 3)
    [row] = rows_behind(wide, SourceMap.from_plain(plain), RowQuery(kind="dropped"), masked=()).rows
    assert row.before == {"Store": "South", "Month": "Jan-24", "Sales": "1"}


def test_a_map_without_an_unpivot_and_its_outcome_do_not_mention_one(wide):
    source_map = build_map([keep("Store"), *map(drop, MONTHS)], key=["Store"])
    assert "unpivot" not in source_map.to_plain() | dry_run(wide, source_map).to_plain()


@pytest.mark.parametrize(
    ("unpivot", "code", "words"),
    [
        ({"listed": [*MONTHS, "Apr-24"]}, "unknown_column", 'lists "Apr-24", which the source does not have'),
        ({"listed": [*MONTHS, "Jan-24"]}, "duplicate_name", 'lists "Jan-24" twice'),
        ({"listed": MONTHS[:2]}, "column_unmapped", '"Mar-24" is not in the map. Unpivot it'),
        ({"listed": []}, "unsupported_rule", "lists no column"),
        ({"name_to": "Store"}, "duplicate_name", 'makes "Store", and the source has a column of that name'),
        ({"value_to": "Jan-24"}, "duplicate_name", 'makes "Jan-24"'),
        ({"name_to": "Sales"}, "duplicate_name", 'both of its new columns "Sales"'),
        ({"value_to": " "}, "bad_name", "value_to is blank"),
    ],
)
def test_a_wrong_name_is_the_only_blocker(wide, unpivot, code, words):
    [found] = tried(wide, wide_map(**unpivot)).blockers
    assert (found.code, found.step) == (code, 1)
    assert words in found.message


def test_an_unpivoted_column_has_no_entry(wide):
    plain = wide_map()
    plain["columns"].append(drop("Jan-24"))
    assert [found.message[:22] for found in tried(wide, plain).blockers] == ['"Jan-24" is unpivoted,']


def test_a_source_with_none_of_the_columns_or_no_rows_makes_no_row(tmp_path):
    other_year = tried(snapshot_of(tmp_path, ["Store", "Jan-25"], [("North", "1")]), wide_map())
    assert (other_year.silver_rows, sorted(codes(other_year.blockers))) == (0, ["column_unmapped", "unknown_column"])
    assert tried(snapshot_of(tmp_path, HEADER, []), wide_map()).unpivot.rows == 0


def test_metrics_are_not_taken_from_a_later_source_with_other_months(tmp_path, wide):
    approved = SourceMap.from_plain(wide_map())
    more = snapshot_of(tmp_path, [*HEADER, "Apr-24"], [(*row, "1") for row in ROWS])
    fewer = snapshot_of(tmp_path, HEADER[:-1], [row[:-1] for row in ROWS])
    assert try_map(wide, approved).runs
    assert try_map(more, approved).faults == ["It has 1 new column, which the map may need to unpivot."]
    assert try_map(fewer, approved).faults == ['It has no column "Mar-24", which the unpivot lists.']


def test_every_change_to_the_unpivot_is_a_sentence():
    def changes(before, after):
        return [one.sentence for one in describe_changes(*map(SourceMap.from_plain, (before, after)))]

    assert changes(wide_map(), wide_map([*MONTHS[1:], "Apr-24"], value_to="Net")) == [
        "The unpivot now takes Apr-24.",
        "The unpivot no longer takes Jan-24.",
        "The unpivot: the column for the values changes from “Sales” to “Net”.",
    ]
    assert len(changes(wide_map(), wide_map(MONTHS[::-1]))) == 1
    assert changes(wide_map(), wide_map() | {"unpivot": None})[0].startswith("The unpivot is removed: Each cell of")
