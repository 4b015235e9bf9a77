"""Made-up tables that look each other up: `takings` and `refunds` look up `stores`, which looks up `regions`."""

from apps.chain.services import review
from apps.workflow.state import state_of
from seshat_engine.maps.document import Condition, DerivedColumn, Remap, RowFilter, TableLookup


def _csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""]).encode()


FILES = {
    "regions": _csv("region_id,climate,currency", [("RA", "Arid", "EGP"), ("RB", "Wet", "PEN"), ("RC", "Arid", "NOK")]),
    "stores": _csv(
        "store_id,region_id,format,parking",
        ((f"S{n}", f"R{'ABC'[n % 3]}", ("Kiosk", "Hall")[n % 2], ("Street", "Garage")[n // 4]) for n in range(8)),
    ),
    # Store S8 is not listed. Its four rows are worth 82.
    "takings": _csv("taking_id,store_id,amount", ((f"T{n}", f"S{n % 9}", f"{n - 1}.00") for n in range(36))),
    "refunds": _csv("refund_id,store_id,amount", ((f"F{n}", f"S{n % 8}", f"{n + 1}.50") for n in range(12))),
}
CHAIN = ["regions", "stores", "takings"]


def look_up(table_id, key, *taken, unmatched="keep"):
    def change(source_map):
        source_map.lookups.append(TableLookup(id=table_id, table=table_id, match={key: key}, unmatched=unmatched))
        source_map.derived_columns += [
            DerivedColumn(name=name, type="text", derived_from=key, lookup=table_id, take=name) for name in taken
        ]

    return change


def drop_rows(column, value):
    """Changes a table's rows, on which every lookup of it relies."""

    def change(source_map):
        test = Condition.model_validate({"column": column, "is": "one_of", "values": [value]})
        source_map.row_filters = [RowFilter(id="F1", reason="Closed.", drop_when=[test])]

    return change


def keep_all_rows(source_map):
    source_map.row_filters = []


def respell(column, old, new):
    """Changes one column's values, on which only a lookup that matches or takes it relies."""

    def change(source_map):
        source_map.column(column).value_map = [Remap.model_validate({"from": old, "to": new})]

    return change


def look_up_nothing(source_map):
    source_map.lookups, source_map.derived_columns = [], []


def map_stores(team):
    for table_id, content in FILES.items():
        team.upload(content, table_id)
    team.edit("stores", look_up("regions", "region_id", "climate"))
    team.edit("takings", look_up("stores", "store_id", "format", "climate"))
    team.edit("refunds", look_up("stores", "store_id", "format"))
    for table_id in FILES:
        team.prepare(table_id)


def approve_as_it_is(team, table_id):
    team.answer_all(table_id)
    review.approve(table_id, digest=team.submit(table_id), comment="", actor=team.gil)


def change_and_approve(team, table_id, change):
    team.edit(table_id, change)
    approve_as_it_is(team, table_id)


def cleared():
    return [table_id for table_id in FILES if state_of(table_id).is_cleared]


def statuses(sitting):
    rounds = {one.submission: one for table_id in FILES for one in state_of(table_id).rounds.all}
    return {submission.table_id: rounds[submission].status for submission in sitting.submissions.all()}
