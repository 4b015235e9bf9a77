"""A small table with months as headers, and maps of it."""

from tests.seshat_engine.dryrun.maps import CALENDAR, keep, measure, plain_map
from tests.seshat_engine.sql.building import named

MONTHS = ["Jan-24", "Feb-24", "Mar-24"]
HEADER = ["Store", *MONTHS]
ROWS = [("North", "10.50", "", "4"), ("Closed", None, " ", ""), ("South", "1", "2", "3")]


def wide_map(listed=MONTHS, name_to="Month", value_to="Sales", **parts):
    columns = [
        named(keep("Store"), "store"),
        named(keep("Month", "date", CALENDAR, date_format="%b-%y"), "month"),
        named(measure("Sales"), "sales"),
    ]
    unpivot = {"columns": listed, "name_to": name_to, "value_to": value_to}
    return plain_map(columns, key=["store", "month"], **parts) | {"unpivot": unpivot}
