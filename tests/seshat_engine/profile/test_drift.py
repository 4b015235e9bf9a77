import pytest

from seshat_engine.profile.drift import find_drift
from seshat_engine.profile.measure import scaffold_profile
from tests.seshat_engine.profile.tables import profile_of

BEFORE = {
    "order_id": ["A", "B", "C", "D"],
    "sold": ["13/01/2024", "13/01/2024", "14/01/2024", "14/01/2024"],
    "shop": ["North", "North", "South", "South"],
    "qty": [3, 3, 4, 4],
}


def drifts(after):
    return {(one.kind, one.is_breaking) for one in find_drift(profile_of(BEFORE), profile_of(after))}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, set()),
        ({"sold": ["01/02/2024", "01/02/2024", "02/02/2024", "02/02/2024"]}, set()),
        ({"sold": ["01/13/2024", "01/13/2024", "01/14/2024", "01/14/2024"]}, {("format", True)}),
        ({"qty": [3, 3, 4.5, 4.5]}, {("proposed_type", True)}),
        ({"qty": [3, 3, 4, "ERROR"]}, {("placeholders", True)}),
        ({"qty": [3, 3, 4, None]}, {("missing", False)}),
        ({"shop": ["North", "North", "West", "West"]}, {("new_values", False)}),
        ({"order_id": "AACD"}, {("key_broken", True), ("duplicate_rows", True)}),
        ({"phone": "1234"}, {("column_added", True), ("personal_data", True)}),
    ],
)
def test_a_change_is_named_and_judged(change, expected):
    assert drifts(BEFORE | change) == expected


def test_a_lost_column_breaks_and_fewer_rows_do_not():
    fewer = {name: cells[1:] for name, cells in BEFORE.items() if name != "qty"}
    assert drifts(fewer) == {("column_removed", True), ("row_count", False)}


def test_new_values_are_counted_and_never_quoted():
    (drift,) = find_drift(profile_of(BEFORE), profile_of(BEFORE | {"shop": ["East", "East", "West", "West"]}))
    assert drift.message == "shop has 2 new values."


def test_a_first_measurement_is_no_drift():
    assert not find_drift(scaffold_profile("sales", list(BEFORE)), profile_of(BEFORE))
