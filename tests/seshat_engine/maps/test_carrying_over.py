"""What one table passes to another: its choices, and none of its measurements."""

from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.errors import InputError
from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.checks import static_blockers
from seshat_engine.maps.cited_counts import outdated_texts
from seshat_engine.maps.reuse import apply_default, extract_default, start_from
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import columns, derive, filters, grain, keep, personal
from tests import samples
from tests.examples import SLOW, examples
from tests.seshat_engine.maps.tables import Table
from tests.seshat_engine.sources import Rows

SAMPLES = ["shop_sales", "office_orders", "web_invoices", "till_lines", "cafe_sales"]


def map_beside(table, other):
    return recommend_map(table.profile, "later", taken_names=layout.gold_names(other))


def shape_of(source_map):
    star = source_map.gold_star
    dimensions = {(frozenset(one.attributes), frozenset(one.key_names), one.fan_out) for one in star.dimensions}
    others = {name: place for name, place in layout.places(source_map).items() if not place.startswith("dim:")}
    return dimensions, others, set(star.fact.additive_money_measures)


def with_default(table, own, other_table, other, step):
    default = extract_default(other_table.profile, other, step)
    return apply_default(table.profile, own, default, taken_names=layout.gold_names(other))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_default_of_the_recommended_columns_changes_nothing_in_a_table_like_it(sample, name):
    table = sample(name)
    own = map_beside(table, table.map)
    assert with_default(table, own, table, table.map, 4).source_map == own


def test_a_default_carries_a_reshaped_star_whole(office):
    profile = office.profile
    other = edits.remedy_fan_out(profile, office.map, "dim_sku", "Product", "composite")
    other = edits.rename_gold_table(profile, other, "dim_sku", "dim_article")
    other = edits.place(profile, other, ["Delivery"], "degenerate_dim")
    other = edits.set_money(profile, other, other.gold_star.fact.additive_money_measures[0], False)
    applied = with_default(office, map_beside(office, other), office, other, 4)
    assert (shape_of(applied.source_map), applied.notes) == (shape_of(other), [])
    assert "dim_article_later" in layout.gold_names(applied.source_map)
    assert office.blockers(applied.source_map) == office.blockers(other)


@pytest.fixture
def north_and_south(typed):
    def table(rows, placeholder, day, price):
        lines = [
            (f"T{n}", placeholder if n % 9 == 0 else f"Dish {n % 4}", day % (n % 28 + 1), "" if n % 7 == 0 else price)
            for n in range(rows)
        ]
        return typed(
            ["Ticket ID", "Dish", "Sold On", "Amount"],
            [(*line[:3], line[3] and line[3] % n) for n, line in enumerate(lines)],
        )

    return table(100, "ERROR", "2026-01-%02d", "%d.50"), table(60, "UNKNOWN", "%02d.02.2026", "%d.1255")


def test_a_table_keeps_its_own_placeholders_formats_and_widths(north_and_south):
    north, south = north_and_south
    other = columns.set_type(north.profile, north.map, ["Amount"], "numeric(18,2)")
    own = map_beside(south, other)
    for reused in (start_from(south.profile, own, other), with_default(south, own, north, other, 4)):
        assert set(reused.source_map.column("Dish").null_tokens) == {"ERROR", "UNKNOWN"}
        assert south.run(reused.source_map).sums == south.run(own).sums
        assert south.blockers(reused.source_map) == set()
        assert "Amount stays numeric(12,4), since numeric(18,2) may not hold its values." in reused.notes


def test_no_count_carries_over(north_and_south):
    north, south = north_and_south
    other = filters.take_offer(north.profile, north.map, "blank:Amount", "Amount is blank in 15 of 100 rows.")
    other = filters.take_offer(north.profile, other, "placeholder:Dish")
    other = filters.add_filter(north.profile, other, [filters.condition("Dish", "blank")], "Till tests.")
    other = columns.set_missing(north.profile, other, ["Amount"], "fill", "0")
    other.meta.source_system = "north tills"
    assert len(outdated_texts(south.profile, other)) > 3
    started = start_from(south.profile, map_beside(south, other), other).source_map
    assert [rule.reason for rule in started.row_filters] == [
        "As in typed.",
        "Dish holds only a placeholder in these rows.",
        "Till tests.",
    ]
    by_defaults = map_beside(south, other)
    for step in (2, 4, 5):
        by_defaults = with_default(south, by_defaults, north, other, step).source_map
    for carried in (started, by_defaults):
        assert ("100 rows" in str(carried.to_plain()), carried.meta.source_system) == (False, None)
        assert not outdated_texts(south.profile, carried)


def test_a_default_leaves_an_ambiguous_date_to_be_read_by_a_person(typed):
    table = typed(
        ["Ticket ID", "Day", "Amount"], [(f"T{n}", f"0{n % 9 + 1}/0{n % 7 + 1}/2026", f"{n}.50") for n in range(40)]
    )
    other = columns.choose_reading(table.profile, table.map, "Day", table.profile.by_name["Day"].readings[0])
    applied = with_default(table, map_beside(table, other), table, other, 4)
    assert (applied.source_map.column("Day").silver_type, table.blockers(applied.source_map)) == ("text", set())
    assert "Day stays text" in applied.notes[0]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_recommendation_cites_no_outdated_count_until_the_data_changes(sample, name):
    table, next_month = sample(name), sample(name, 400)
    assert not outdated_texts(table.profile, table.map)
    assert table.map.kept[0].reason in outdated_texts(next_month.profile, table.map)


@pytest.fixture(scope="session")
def branch_of(tmp_path_factory):
    """A sample with other rows and, perhaps, without one column."""

    @cache
    def branch(name, lacking):
        rows = next(getattr(samples, name)(400).batches())
        rows = rows if lacking is None else rows.drop_columns([rows.schema.names[lacking]])
        source = Rows(rows.schema.names, zip(*rows.to_pydict().values(), strict=True))
        return Table(source, tmp_path_factory.mktemp("branch"), "later")

    return branch


def _edits(table):
    names = list(table.profile.by_name)
    name, some = st.sampled_from(names), st.lists(st.sampled_from(names), min_size=1, max_size=3, unique=True)
    dimension = st.sampled_from([one.name.removeprefix("gold.") for one in table.map.gold_star.dimensions] + ["dim_x"])
    place = st.sampled_from(["fact_measure", "degenerate_dim", "dropped", "calendar"]) | dimension.map("dim:{}".format)
    blank = name.map(lambda one: [filters.condition(one, "blank")])
    numbers = [column.rename_to for column in table.map.kept if column.gold_placement == "fact_measure"] or ["none"]
    word = st.sampled_from(["a", "b", "total", "item"])
    return st.one_of(
        st.tuples(st.sampled_from([keep.drop, keep.keep, grain.set_key]), some),
        st.tuples(st.sampled_from([grain.use_surrogate, grain.set_occurrence]), st.booleans()),
        st.tuples(st.just(columns.rename), name, word),
        st.tuples(st.just(columns.set_type), some, st.sampled_from(["text", "numeric(18,4)", "date"])),
        st.tuples(st.just(columns.set_missing), some, st.sampled_from(["sentinel", "fill"]), st.just("0")),
        st.tuples(st.just(personal.handle), some, st.sampled_from(list(personal.HANDLINGS))),
        st.tuples(st.just(edits.place), some, place),
        st.tuples(st.just(edits.remedy_fan_out), dimension, name, st.sampled_from(["composite", "latest"])),
        st.tuples(st.just(filters.add_filter), blank, st.just("Why not.")),
        st.tuples(st.just(derive.add_flag), word, blank),
        st.tuples(st.just(derive.add_rollup), word, name, st.just({"x": "y"}), st.just("A list")),
        st.tuples(st.just(derive.add_formula), word, st.sampled_from(numbers).map("{} * 2".format), st.just("bigint")),
    )


def _worked(table, source_map, data):
    """The map after some edits, none of which adds a blocker."""
    for edit, *arguments in data.draw(st.lists(_edits(table), min_size=4, max_size=14)):
        with suppress(InputError):
            edited = edit(table.profile, source_map, *arguments)
            source_map = edited if _faults(table, edited) <= _faults(table, source_map) else source_map
    return source_map


def _faults(table, source_map):
    return {(one.code, one.column) for one in static_blockers(source_map, table.profile.by_name)}


@examples(few=8, many=150, **SLOW)
@given(data=st.data(), name=st.sampled_from(SAMPLES), lacking=st.sampled_from([None, None, 0, 3]))
def test_reuse_never_breaks_a_map(sample, branch_of, data, name, lacking):
    first, later = sample(name), branch_of(name, lacking)
    other = _worked(first, first.map, data)
    own = _worked(later, map_beside(later, other), data)
    started = start_from(later.profile, own, other).source_map
    assert _faults(later, started) <= _faults(later, own) | _faults(first, other)
    for step in range(1, 7):
        try:
            default = extract_default(first.profile, other, step)
        except InputError:  # the step holds no choice
            continue
        applied = apply_default(later.profile, own, default, taken_names=layout.gold_names(other))
        assert _faults(later, applied.source_map) <= _faults(later, own), step
        assert layout.gold_names(applied.source_map).isdisjoint(layout.gold_names(other) - layout.gold_names(own))
