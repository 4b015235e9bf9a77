"""Spellings in the column sheet, in a map's checks and in the words that a reviewer reads."""

import pytest

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.errors import InputError
from seshat_engine.maps import column_sheet
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.rules.cleaning import CleaningRule
from seshat_engine.profile.drift import find_drift
from tests.seshat_engine.dryrun.maps import keep, plain_map
from tests.seshat_engine.profile.tables import profile_of
from tests.seshat_engine.spellings import recommended


def with_cells(profile, source_map, name, cells):
    rows = [["Source column", *cells], [name, *cells.values()]]
    return column_sheet.apply_sheet(profile, source_map, rows).source_map


@pytest.mark.parametrize("write", [column_sheet.write_csv, column_sheet.write_xlsx])
def test_a_sheet_sets_and_carries_every_spelling(tmp_path, write):
    snapshot, profile, start = recommended(tmp_path, "x", ["€12,- CR", "1,005 USD", "(٢)", "'-1", "a", "b"])
    cells = {"Type": "numeric(9,2)", "Decimal mark": ",", "Currency symbol": "€ | USD", "Gold": "measure"}
    cells["Spellings"] = "Round | plain digits | unwrap text | dash for cents | cr is negative"
    edited = with_cells(profile, start, "x", cells | {"Texts read as missing": "a | b"})
    outcome = dry_run(snapshot, edited)
    assert (str(outcome.sums["x"]), outcome.blockers) == ("-13.99", [])
    rows, _ = column_sheet.read_rows("columns", write(profile, edited))
    assert column_sheet.apply_sheet(profile, start, rows).source_map == edited
    cleared = with_cells(profile, edited, "x", {"Spellings": ""}).column("x")
    assert (cleared.round, cleared.unwrap_text, cleared.number_format.negative) == (False, False, None)
    assert cleared.number_format.symbols == ["USD", "€"]


def test_a_sheet_gives_day_numbers_a_time_zone(tmp_path):
    snapshot, profile, start = recommended(tmp_path, "x", ["45365.5", "45366"])
    cells = {"Type": "timestamptz", "Date format": "excel_serial", "Time zone": "Asia/Tokyo", "Gold": "calendar"}
    outcome = dry_run(snapshot, with_cells(profile, start, "x", cells))
    assert list(map(str, outcome.date_span)) == ["2024-03-14", "2024-03-15"]


@pytest.mark.parametrize(
    ("name", "spellings", "message"),
    [
        ("x", "rund", "Spellings are any of these"),
        ("x", "CR is negative | DR is negative", "Only one of CR and DR"),
        ("order_id", "round", "Only a number is rounded"),
    ],
)
def test_a_wrong_spelling_in_a_sheet_is_named(tmp_path, name, spellings, message):
    _, profile, start = recommended(tmp_path, "x", ["1.5", "2"])
    with pytest.raises(InputError, match=message):
        with_cells(profile, start, name, {"Spellings": spellings})


@pytest.mark.parametrize(
    ("silver_type", "date_format", "message"),
    [
        ("timestamptz", "excel_serial", "Give the column a time_zone"),
        ("timestamptz", "%Y-%m-%d %H %Z or %Y-%m-%d", "Give the column a time_zone"),
        ("timestamp", "%Y-%m-%d %H %Z", "only a timestamptz"),
        ("timestamptz", "%Y %H %Z %z", "names a part twice"),
        ("date", "excel serial", "has no year"),
        ("date", "%_Y", "may use only"),
        ("date", " or ".join(["%Y"] * 5), "more than 4 formats"),
    ],
)
def test_a_format_that_cannot_run_says_why(silver_type, date_format, message):
    plain = plain_map([keep("id"), keep("x", silver_type, date_format=date_format)])
    [blocker] = resolve(SourceMap.from_plain(plain), ["id", "x"])[1]
    assert message in blocker.message


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"date_format": "epoch_seconds"}, "dates as epoch_seconds (seconds since 1970 in UTC)"),
        ({"date_format": "%1930y %N"}, "dates as %1930y %N (years 1930 to 2029, cut to microseconds)"),
        ({"silver_type": "numeric(9,2)", "round": True}, "rounded to numeric(9,2), half away from zero"),
        ({"number_format": {"negative": "DR", "dash_for_cents": True}}, "decimal mark “.”, “5.-” is 5, “5 DR” is -5"),
    ],
)
def test_a_reviewer_reads_what_a_spelling_means(keys, words):
    assert CleaningRule(Column(source_name="x", **keys)).describe() == words


def test_a_delivery_that_starts_to_wrap_its_amounts_is_breaking_drift():
    [drift] = find_drift(profile_of({"Amount": ["1.5", "-2"]}), profile_of({"Amount": ["1.5", "'-2"]}))
    assert (drift.message, drift.is_breaking) == ("Amount has values wrapped for a spreadsheet.", True)
