"""Each limit is tried on both sides against PostgreSQL: the largest that passes builds, and one more does not."""

import random
import string

import psycopg
import pytest

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps.document import DEGENERATE, DROPPED, SourceMap
from tests.seshat_engine.dryrun.maps import CALENDAR, drop, keep, plain_map, when
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on

lengthy = pytest.mark.lengthy
ITEM = "dim:dim_item.attribute"


def noise(length):
    return "".join(random.Random(length).choices(string.ascii_letters + string.digits, k=length))


def table(cells, **parts):
    """One row, with an id. Each cell is a value and its entry in the map, less the name."""
    columns = [keep("id"), *(entry(f"c{n}") for n, (_, entry) in enumerate(cells))]
    return [one["source_name"] for one in columns], [("1", *(value for value, _ in cells))], plain_map(columns, **parts)


def cell(value, silver_type="text", placement=DROPPED, **rules):
    return value, lambda name: keep(name, silver_type, placement, **rules)


def numbered(count):
    number = {"name": "nth", "type": "integer", "derived_from": "id", "generate": "occurrence"}
    header, rows, plain = table([cell("a")] * count, derived=[number], key=["id", "nth"])
    return header, rows, plain


def keyed(cells):
    return table(cells, key=["id", *(f"c{n}" for n in range(len(cells)))])


def flags(count):
    return [
        {"name": f"f{n}", "type": "boolean", "derived_from": "id", "when": [when("id", "blank")]} for n in range(count)
    ]


def fact_of_flags(count):
    """A column that is both in the key and in a dimension gives the fact two."""
    cells = [cell("a", placement=ITEM), *[cell("", placement=DEGENERATE)] * 1588]
    header, rows, plain = table(cells, derived=flags(count), key=["id", "c0"])
    plain["gold_star"]["degenerate_dimensions"] += [one["name"] for one in flags(count)]
    return header, rows, plain


def with_dimensions(count):
    """Each dimension gives the fact a key of eight bytes for a column that takes two in silver."""
    header, rows, plain = table([cell("a" * 20, placement=DEGENERATE)] * 380 + [cell("a")] * count)
    for column in plain["columns"][381:]:
        name = column["rename_to"]
        column["gold_placement"] = f"dim:dim_{name}.{name}"
        plain["gold_star"]["dimensions"].append(
            {"name": f"dim_{name}", "surrogate_key": f"{name}_sk", "attributes": [name]}
        )
    return header, rows, plain


def mixed(count):
    """Every type, out of alignment, with NULLs and with values that move out of the row."""
    cells = [
        *(cell("true", "boolean"), cell("1", "bigint"), cell("é" * 11), cell("2", "smallint"), cell(noise(23))),
        *(cell(noise(24)), cell("3", "integer"), cell(noise(300)), cell("", "bigint"), cell("2024-01-02", "date")),
        *(cell("x", transform="hmac_sha256"), cell("2024-01-02 03:04", "timestamp"), cell("0", "numeric(12,2)")),
        *(cell("12345.6", "numeric(12,3)"), cell("-20000", "numeric(12,2)"), cell("0.00001", "numeric(12,5)")),
        cell("", missing_policy="fill:'not known at all'"),
    ]
    ballast = [cell("", missing_policy=f"fill:'{'a' * 23}'")] * 300
    return table(cells * 4 + ballast + [cell("", "boolean", missing_policy="fill:'true'")] * count)


# How to make a table of some size, the largest size that can be built, and what the blocker names.
LIMITS = [
    pytest.param(lambda n: keyed([cell("a", placement=DEGENERATE)] * n), 31, "The key has 33", id="key columns"),
    pytest.param(lambda n: keyed([cell(noise(n), placement=DEGENERATE)]), 2688, "the key takes", id="key bytes"),
    pytest.param(lambda n: table([cell("a" * 23)] * n), 338, "Silver would have 1 row", id="silver bytes"),
    pytest.param(
        lambda n: table([("a" * 12, drop)] * n), 625, "bronze table would have 1 row", id="bronze bytes", marks=lengthy
    ),
    pytest.param(
        lambda n: table([("", drop)] * n), 1599, "bronze table would have 1,601", id="bronze columns", marks=lengthy
    ),
    pytest.param(
        lambda n: table([cell("a", placement=ITEM)] * n, dimension={"natural_key": [f"c{k}" for k in range(n)]}),
        100,
        'The key of "dim_item"',
        id="a dimension's key",
    ),
    pytest.param(lambda n: table([cell("")] * 1590, derived=flags(n)), 9, "1,601", id="silver columns", marks=lengthy),
    pytest.param(mixed, 153, "Silver would have 1 row", id="every type", marks=lengthy),
    pytest.param(with_dimensions, 18, '"fct_sales" would have 1 row', id="fact bytes", marks=lengthy),
    pytest.param(
        lambda n: table([cell("a" * 23, placement=ITEM)] * 338 + [cell("a", placement=ITEM)] * n),
        8,
        '"dim_item" would have 1 row',
        id="dimension bytes",
        marks=lengthy,
    ),
    pytest.param(fact_of_flags, 9, '"fct_sales" would have 1,601', id="fact columns", marks=lengthy),
    pytest.param(numbered, 830, "Numbering the rows", id="numbering", marks=lengthy),
    pytest.param(
        lambda n: table(
            [cell("2024-01-02", "date", CALENDAR), *[cell("a", placement=ITEM)] * n], dimension={"fan_out": "latest"}
        ),
        416,
        "Keeping the latest",
        id="latest values",
        marks=lengthy,
    ),
]


def tried(folder, header, rows, plain):
    """The blockers' messages, and the drafts that there would be without them."""
    snapshot = snapshot_of(folder, header, rows)
    outcome = dry_run(snapshot, SourceMap.from_plain(plain))
    drafted = approved_on(snapshot, plain, outcome=outcome.model_copy(update={"blockers": []}))
    return " ".join(one.message for one in outcome.blockers), drafted


@pytest.mark.parametrize(("make", "largest", "named"), LIMITS)
def test_the_dry_run_and_postgresql_draw_the_same_line(tmp_path, database, make, largest, named):
    database.sql("SET seshat.hash_key = 'made-up'")
    blocked, fitting = tried(tmp_path, *make(largest))
    assert blocked == ""
    database.deploy(fitting)
    blocked, too_large = tried(tmp_path, *make(largest + 1))
    assert named in blocked
    with pytest.raises(
        (psycopg.errors.ProgramLimitExceeded, psycopg.errors.TooManyColumns, psycopg.errors.TooManyArguments)
    ):
        database.deploy(too_large)


def test_a_filter_that_drops_the_row_with_a_long_key_lifts_the_blocker(tmp_path):
    rows, columns = [("1",), (noise(3000),)], [keep("id")]
    assert "On 1 row the key takes" in tried(tmp_path, ["id"], rows, plain_map(columns))[0]
    filtered = plain_map(columns, filters=[[when("id", "one_of", values=["1"], negate=True)]])
    assert tried(tmp_path, ["id"], rows, filtered)[0] == ""
