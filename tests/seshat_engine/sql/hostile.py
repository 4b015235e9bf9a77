"""A table whose names and values are SQL, psql and Jinja."""

from tests.seshat_engine.dryrun.maps import CALENDAR, drop, keep, measure, plain_map, when
from tests.seshat_engine.sql.building import approved, named

VALUES = [
    "'; DROP TABLE bronze.sales; --",
    "{{ 1 / 0 }} {% endraw %} {# x",
    'a\\\n\\! echo :USER "Q" [A] $$ 100%s',
    "INSERT INTO gold.other UID=42",
]
HEADER = ['Id"; --', "Tax 5% {{ 1 / 0 }}\n:x", "select", "Day $$", "Price [€]"]
ROWS = [(f"r{n}", value, "1", "2024-03-01", "$$1,000") for n, value in enumerate(VALUES)]


def hostile(folder, table=None, load=None):
    """`load` is the name of one more column, which the map drops."""
    columns = [
        named(keep(HEADER[0], transform="hmac_sha256", reason=VALUES[1]), "view"),
        named(keep(HEADER[1], placement="dim:dim_item.real", missing_policy=f"sentinel:'{VALUES[2]}x'"), "real"),
        named(keep(HEADER[2], "integer"), "line_no"),
        named(keep(HEADER[3], "date", CALENDAR), "drop"),
        named(measure(HEADER[4], number_format={"thousands": ",", "symbol": "$$"}), "value"),
    ]
    remaps = [{"from": value, "to": f"<{value}>"} for value in VALUES]
    plain = plain_map(
        columns,
        key=["view", "line_no"],
        filters=[{"reason": VALUES[2] + VALUES[1], "drop_when": [when(HEADER[1], "one_of", values=VALUES[:1])]}],
        derived=[{"name": "echo", "derived_from": HEADER[1], "value_map": remaps}],
    )
    plain["meta"]["grain"] = "\n".join(VALUES)
    if load:
        plain["columns"].append(drop(load))
        return approved(folder, plain, [*HEADER, load], [(*row, "1") for row in ROWS], table=table)
    return approved(folder, plain, HEADER, ROWS, table=table)


ECHOES = {(f"<{value}>",) for value in VALUES[1:]}
