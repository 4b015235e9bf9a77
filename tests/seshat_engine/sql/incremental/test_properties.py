"""Random histories of batches on random maps: the incremental build ends where the full one does, or stops with it."""

import random
from collections import Counter

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps.document import SourceMap
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun import derived_maps
from tests.seshat_engine.dryrun.maps import CALENDAR, keep, measure, plain_map, when
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on
from tests.seshat_engine.sql.incremental.comparing import (
    LOAD,
    contents,
    last_run,
    of_full_build,
    with_load,
    with_surrogate,
)
from tests.seshat_engine.sql.random_schemas import random_table, read_plainly
from tests.seshat_engine.sql.test_derived_properties import UNTRIED, without_blocking_rows

TIMES = ["2024-03-01 06:00", "2024-03-01 06:59", "2024-03-02 06:00", "2024-03-03 06:00", "1999-01-01", "soon", None]


def random_star(dice, folder):
    """A dimension with each remedy, sometimes on a key of two columns, over a table that is sometimes wide."""
    remedy, is_wide = dice.choice([None, "latest", "latest", "commonest", "commonest"]), dice.random() < 0.3
    item = dice.choice([{}, {"transform": "hmac_sha256"}, {"missing_policy": "sentinel:'?'"}])
    columns = [
        keep("id", **dice.choice([{}, {"transform": "hmac_sha256"}])),
        keep("day", "date", CALENDAR),
        keep("item", placement="dim:dim_item.item", **item),
        keep("size", "numeric(4,1)", "dim:dim_item.size"),
        keep("shelf", placement="dim:dim_item.shelf"),
        *([keep("till"), measure("amount")] if is_wide else [measure("north"), measure("south")]),
    ]
    dimension = {"natural_key": dice.choice([["item"], ["item", "size"]])} | ({"fan_out": remedy} if remedy else {})
    filters = [{"keep_latest": {"per": ["id"], "by": ["day"]}}] if dice.random() < 0.3 and not is_wide else []
    filters += [{"drop_duplicates": True}, [when("shelf", "equals", value="bin")]]
    plain = plain_map(columns, key=["id", *["till"] * is_wide], filters=filters, dimension=dimension)
    plain |= {"unpivot": {"columns": ["north", "south"], "name_to": "till", "value_to": "amount"}} if is_wide else {}
    rows = []
    for number in range(40):
        name = dice.choice(["Tea", "Tea", "Jam", "Oil", "Nut", None])
        size, shelf = (dice.choice(["1", "1.0", "-1"]), dice.choice("abc")) if remedy else ("1", name)
        described = dice.choice([size, size, None]), dice.choice([shelf, shelf, shelf, None, "bin"])
        amounts = (dice.choice(["1", "-1", "2.5", None]) for _ in range(2))
        rows.append((f"s{number}", f"2024-02-{dice.randint(1, 9):02}", name, *described, *amounts))
    return [("sales", plain, ["id", "day", "item", "size", "shelf", "north", "south"], rows)]


def random_feed(dice, folder):
    """Derived columns, latest rows, allocations and occurrence numbers."""
    misfits = {text for texts in derived_maps.MISFITS.values() for text in texts}
    plain = derived_maps.random_map(dice)
    rows = [row for row in derived_maps.random_rows(dice, 60) if misfits.isdisjoint(row)]
    rows = [(*row[:2], str(version), *row[3:]) for version, row in enumerate(rows)]
    for latest in (one["keep_latest"] for one in plain["row_filters"] if "keep_latest" in one):
        latest["per"] = list(dict.fromkeys([*latest["per"], "id"]))  # or the map would be refused
        latest["by"] = list(dict.fromkeys([*latest["by"], "version"]))  # or most histories would stop at a tie
    source_map, dirty = SourceMap.from_plain(plain), snapshot_of(folder, derived_maps.HEADER, rows)
    sound, _ = without_blocking_rows(folder, rows, source_map, dirty, dry_run(dirty, source_map))
    return [("sales", plain, derived_maps.HEADER, sound.rows(range(sound.row_count), range(len(rows[0]))))]


def random_set(dice, folder):
    """Tables that look up the earlier ones."""
    built, silver = [], {}
    while len(built) < 3:
        table = random_table(dice, f"t{len(built)}", built)
        if not (plainly := read_plainly(table, silver)).blockers and plainly.rows:
            built.append(table)
            silver[table.name] = plainly.rows
        else:  # an earlier table may be to blame
            built = built[:-1]
    for table in built:  # two allocations seldom have a column in common
        table.shares = dict(list(table.shares.items())[:1])
    return [(table.name, table.plain, table.header, table.texts) for table in built]


def next_rows(dice, rows, pool):
    """`rows` after one to three events. Each row ends with its load time."""
    rows = list(rows)
    for _ in range(dice.randint(1, 3)):
        time, event = dice.choice(TIMES), dice.choice(["add"] * 3 + ["update"] * 3 + ["delete", "take back", "replay"])
        at = dice.randrange(len(rows)) if rows else None
        if event == "add" or at is None:
            absent = [row for row in pool if row not in [one[:-1] for one in rows]]
            rows += [(*row, time) for row in dice.sample(absent, min(len(absent), dice.randint(1, 6)))]
        elif event == "update":
            cells, column = [*rows[at][:-1], dice.choice([time, rows[at][-1]])], dice.randrange(len(pool[0]))
            cells[column] = dice.choice(pool)[column]
            rows[at] = tuple(cells)
        elif event == "delete":
            del rows[at]
        else:
            batch = [row for row in rows if row[-1] == rows[at][-1]]
            rows = rows + batch if event == "replay" else [row for row in rows if row not in batch]
    return rows


def load(database, table, rows):
    database.sql(f"TRUNCATE bronze.{table}")
    with database.session.cursor().copy(f"COPY bronze.{table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def play_history(database, dice, tables, folder, seen):
    database.sql("DROP SCHEMA IF EXISTS silver, gold CASCADE")
    drafts, held, pools, others = {}, {}, {}, {}
    for name, plain, header, rows in tables:
        pools[name], loading = (
            list(map(tuple, rows)),
            with_load(with_surrogate(plain) if dice.random() < 0.4 else plain),
        )
        held[name] = [(*row, dice.choice(TIMES)) for row in pools[name] if dice.random() < 0.8]
        snapshot = snapshot_of(folder, [*header, LOAD], held[name])
        case = approved_on(JoinedRows(snapshot, dict(others)), loading, outcome=UNTRIED)
        others[name], drafts[name] = (
            OtherTable(snapshot, SourceMap.from_plain(loading)),
            case.drafts(incremental_by=LOAD),
        )
        database.land(case)
    for turn in range(6):
        for name, one in drafts.items():
            rows = next_rows(dice, held[name], pools[name]) if turn and dice.random() < 0.8 else held[name]
            load(database, name, rows)
            expected = of_full_build(database, one)
            if not one.incremental_sql:
                if expected:  # other tables may look it up
                    database.sql(one.silver_sql + one.gold_sql)
            elif expected is None:
                with pytest.raises((psycopg.errors.RaiseException, psycopg.IntegrityError)) as stop:
                    database.sql(one.incremental_sql)
                seen[stop.value.diag.message_primary] += 1
            else:
                database.sql(one.incremental_sql)
                assert contents(database, one) == expected
                read = last_run(database, one)[one.blueprint.silver.label]
                assert isinstance(read, int) or read == "this is its first run"
                seen["patched"] += isinstance(read, int) and 0 < read < len(rows)
                held[name] = rows


@pytest.mark.hypothesis
@pytest.mark.parametrize(("random_tables", "few"), [(random_star, 3), (random_feed, 3), (random_set, 2)])
def test_a_random_history_ends_where_a_full_build_does(database, tmp_path, random_tables, few):
    database.sql("SET seshat.hash_key = 'made-up'")
    seen = Counter()

    @examples(few=few, many=few * 4, **SLOW)
    @given(seed=st.integers())
    def compare(seed):
        dice = random.Random(seed)
        play_history(database, dice, random_tables(dice, tmp_path), tmp_path, seen)

    compare()
    assert seen["patched"] >= few, seen
