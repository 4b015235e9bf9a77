from seshat_engine.dryrun.row_changes import RowChanges, row_changes
from seshat_engine.dryrun.rows import MASK
from tests.seshat_engine.dryrun.maps import CALENDAR, build_map, keep, measure, when

ITEM, LABEL = keep("item", placement="dim:dim_item.item"), keep("label", placement="dim:dim_item.label")
ROLLUP = {"name": "kind", "derived_from": "item", "value_map": [{"from": "tea", "to": "Hot"}], "unmapped_default": "X"}
SALES = build_map(
    [keep("id"), ITEM, LABEL, measure("qty", "integer"), keep("day", "date", CALENDAR)],
    filters=[[when("qty", "blank")], [when("id", "one_of", values=["y", "z"])]],
    derived=[ROLLUP, {"name": "big", "when": [when("qty", "greater_than", value="5")]}],
)


def test_what_two_readings_disagree_on_is_counted_and_its_first_row_quoted(table):
    snapshot = table(day=["01/01/2024", "02/03/2024", "04/05/2024"], v=["1.5", "", "2"], who=["Ann", "Bo", ""])

    def reading(date_format="%d/%m/%Y", v=None, who=None, **parts):
        columns = [keep("id"), keep("day", "date", date_format=date_format), v or measure("v"), who or keep("who")]
        return build_map(columns, **parts)

    def changed(other):
        return row_changes(snapshot, reading(), other, masked={"who"})

    swapped = changed(reading("%m/%d/%Y"))
    [now], [then] = swapped.first.now, swapped.first.then
    assert (swapped.altered, swapped.first.number, now.value, then.value) == (2, 2, "2024-03-02", "2024-02-03")
    filtered = changed(reading(filters=[[when("v", "blank")]]))
    assert (filtered.dropped, filtered.altered, filtered.first.then) == (1, 0, None)
    hashed = changed(reading(who=keep("who", transform="hmac_sha256")))
    assert (hashed.altered, {cell.value for cell in hashed.first.now + hashed.first.then}) == (2, {MASK})
    assert changed(reading(v=measure("v", "numeric(20,5)", rename_to="wider"))) == RowChanges()
