"""What holds for every kind of question, on any map that edits and earlier readings lead to."""

from collections import Counter, defaultdict
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seshat_engine.dryrun.counts import filters_of
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.option_effects import Trials
from seshat_engine.dryrun.output import stored_values
from seshat_engine.errors import InputError
from seshat_engine.maps.document import RETURN_FLAG, TableLookup
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.star import layout
from tests.examples import SLOW, examples
from tests.seshat_engine.maps.bearing_edits import EDITS
from tests.seshat_engine.maps.every_question import HEADER, ROWS, asking_everything, kind_of, kinds_in_the_code
from tests.seshat_engine.maps.tables import Table
from tests.seshat_engine.sources import Rows

# Each move is the name of an edit, or a number that picks one of the readings on offer.
histories = st.lists(st.sampled_from(sorted(EDITS)) | st.integers(0, 99), min_size=2, max_size=8)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    table = Table(Rows(HEADER, ROWS), tmp_path_factory.mktemp("everything"), "everything")
    all_but_one = Rows(["code"], [[f"P{n}"] for n in range(11)])
    listed = Table(all_but_one, tmp_path_factory.mktemp("listed"), "listed")
    table.snapshot = JoinedRows(table.snapshot, {"listed": OtherTable(listed.snapshot, listed.map)})
    return table


def after(table, history):
    source_map = asking_everything(table.profile, table.map)
    source_map.lookups = [TableLookup(id="listed", table="listed", match={"Product ID": "code"}, unmatched="keep")]
    for move in history:
        with suppress(InputError):
            if move in EDITS:
                source_map = EDITS[move].apply(table.profile, source_map)
            else:
                options = [option for question in table.questions(source_map).values() for option in question.options]
                source_map = options[move % len(options)].apply(source_map)
    return source_map


def subjects(table, source_map):
    return {key: (one.fingerprint, one.concerns(source_map)) for key, one in table.questions(source_map).items()}


def test_every_kind_is_raised_and_has_an_edit_that_concerns_it(table):
    start = after(table, [])
    concerned = {key for edit in EDITS.values() for key in edit.concerned(start)}
    assert set(map(kind_of, concerned & table.questions(start).keys())) == kinds_in_the_code()


@given(histories)
@example([])
@examples(few=4, many=80, **SLOW)
def test_an_edit_reopens_the_questions_that_it_concerns_and_no_other(table, history):
    source_map = after(table, history)
    before = subjects(table, source_map)
    for name, edit in EDITS.items():
        with suppress(InputError):
            if (edited := edit.apply(table.profile, source_map)) != source_map:
                now = subjects(table, edited)
                reopened = {key for key in before.keys() & now.keys() if before[key] != now[key]}
                assert reopened == edit.concerned(source_map) & before.keys() & now.keys(), name


def silver_rows(table, source_map):
    plan, _ = resolve(source_map, HEADER)
    with evaluating(table.snapshot) as data:
        rows = np.flatnonzero(data.survivors(filters_of(plan)))
        cells = {column.name: stored_values(data, column, rows, b"key").to_pylist() for column in plan.columns}
    return {row: {name: values[place] for name, values in cells.items()} for place, row in enumerate(rows)}


def as_reported(table, source_map):
    """Each row by its number, as silver holds it and as reports read it, worked out in plain Python."""
    silver = silver_rows(table, source_map)
    gold, date = {number: dict(row) for number, row in silver.items()}, layout.calendar_column(source_map)
    for dimension in source_map.gold_star.dimensions:
        members = defaultdict(list)
        for number, row in silver.items():
            members[tuple(row[part] for part in dimension.key_names)].append(number)
        for name in set(dimension.attributes) - set(dimension.key_names):
            chosen = {}
            for key, numbers in members.items():
                known = [silver[number] for number in numbers if silver[number][name] is not None and key[0]]
                if dimension.fan_out == "latest" and date:
                    known = [row for row in known if row[date.rename_to] == max(one[date.rename_to] for one in known)]
                    known = sorted(known, key=lambda row: row[name])[:1]
                counts = Counter(sorted(row[name] for row in known))
                if len(counts) > 1 and not dimension.fan_out:
                    break  # the map is blocked
                chosen |= dict.fromkeys(numbers, max(counts, key=counts.get, default=None))
            else:
                for number, value in chosen.items():
                    gold[number][name] = value
    origins = {column.rename_to: column.source_name for column in source_map.kept}
    origins |= {derived.name: derived.name for derived in source_map.derivations}
    flags = [derived.name for derived in source_map.derivations if derived.when]
    return {
        number: {
            (layer, origin): value
            for layer, cells in enumerate((row, gold[number]))
            for name, origin in origins.items()
            if (value := cells.get(name)) is not None and not (name in flags and value is False)
        }
        for number, row in silver.items()
    }


def recounted(table, source_map, other):
    now, then = as_reported(table, source_map), as_reported(table, other)
    altered = {number for number in now.keys() & then.keys() if now[number] != then[number]}
    old, new = (date.source_name if (date := layout.calendar_column(one)) else None for one in (source_map, other))
    if old and new:
        altered |= {n for n in now.keys() & then.keys() if now[n].get((0, old)) != then[n].get((0, new))}
    return len(now.keys() - then.keys()), len(then.keys() - now.keys()), len(altered)


def is_true(label, question, source_map, outcome):
    """Whether the map does what the reading's label says. A new reading has to be added here."""
    column, places = source_map.column(question.column or ""), layout.places(source_map)
    copies = [rule for rule in source_map.row_filters if rule.drop_duplicates]
    remedied, _, remedy = label.partition(": ")
    attribute = source_map.column(remedied)
    home = next((d for d in source_map.gold_star.dimensions if attribute and attribute.rename_to in d.attributes), None)
    checks = {
        "keep them": lambda: not copies and (outcome.key.surplus_rows == 0 or "number" not in label),
        "drop them": lambda: [rule.drop_when for rule in copies] == [[]],
        "Stop the build": lambda: "lookup_unmatched" in [one.code for one in outcome.blockers],
        "Keep them, with": lambda: outcome.lookups[0].unmatched and "listed" not in [one.id for one in outcome.filters],
        "count them in the ledger": lambda: outcome.filters[0].matched == outcome.lookups[0].unmatched > 0,
        "NULL": lambda: outcome.columns[column.rename_to].filled == 0,
        "store false": lambda: column.missing_rule == ("fill", "false"),
        "Group as UNKNOWN": lambda: column.missing_rule == ("sentinel", "UNKNOWN"),
        "Read it as": lambda: column.date_format in label,
        "Go by": lambda: label == f"Go by {layout.calendar_column(source_map).source_name}",
        "without summing": lambda: column.rename_to not in outcome.sums,
        "spread over the rows": lambda: column.rename_to not in outcome.sums and label.split()[1] in outcome.sums,
        "part of the dimension's key": lambda: attribute.rename_to in home.key_names,
        "keep each member's": lambda: home.fan_out in remedy and attribute.rename_to not in home.key_names,
        ": carry it on the fact": lambda: places[attribute.rename_to] == "degenerate_dim",
        "A return is": lambda: outcome.flags[RETURN_FLAG] > 0,
        "No column marks returns": lambda: RETURN_FLAG not in outcome.columns,
        "Do not group it": lambda: question.key.removeprefix("rollup:") not in outcome.columns,
        "and every rule that reads it": lambda: not column.is_kept,
        "Drop the rows dated": lambda: outcome.date_span[1].year == 2024,
        "Build no calendar": lambda: outcome.date_span is None and places[column.rename_to] == "degenerate_dim",
        "keyed hash": lambda: column.transform is not None,
    }
    [check] = [check for words, check in checks.items() if words in label]
    return check()


@given(histories)
@example([])
@example(["number the rows", "drop only some copies", "fill the price too", "flag web sales as returns"])
@examples(few=1, many=20, **SLOW)
def test_a_reading_does_what_it_says_changes_the_rows_that_it_counted_and_can_be_taken_back(table, history):
    source_map = after(table, history)
    outcome, before = table.run(source_map), subjects(table, source_map)
    trials = Trials(table.snapshot, source_map, outcome, masked=())
    for key, question in table.questions(source_map).items():
        effects = trials.gather(question, lambda other: ()).options
        for option in (option for option in question.options if effects[option.key].headline):
            other, changes = option.apply(source_map), effects[option.key].changes
            assert is_true(option.label, question, other, table.run(other)), option.label
            counted = changes.dropped, changes.restored, changes.altered
            assert (counted, bool(changes.first)) == (recounted(table, source_map, other), any(counted)), option.label

            asked_again = table.questions(other).get(key)
            options = asked_again.options if asked_again else ()
            assert option.label not in [one.label for one in options]
            ways_back = [question.restore] if question.restore else [one.apply for one in options]
            back = [one for way in ways_back if subjects(table, one := way(other)).get(key) == before[key]]
            assert back, option.label
            assert (table.run(back[0]).sums, recounted(table, source_map, back[0])) == (outcome.sums, (0, 0, 0))
