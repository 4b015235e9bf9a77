"""Questions about what the map takes columns to mean: money, the reporting date, dimensions and groupings."""

from collections.abc import Iterator
from functools import partial

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import profile_facts, rules
from seshat_engine.maps.document import DEGENERATE, Dimension, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.redundancy import redundancies
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.star.fan_out import REMEDIES, FanOut, fan_outs
from seshat_engine.maps.steps import derive
from seshat_engine.maps.types import is_day_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile


def questions(profile: Profile, source_map: SourceMap) -> Iterator[RaisedQuestion]:
    sources = {column.rename_to: column.source_name for column in source_map.kept}
    yield from _redundancy_questions(profile, source_map)
    yield from _date_question(profile, source_map)
    fact = source_map.gold_star.fact
    for name in fact.additive_money_measures if fact else ():
        if name in sources:
            yield _money_question(profile, sources[name])
    disagreements = fan_outs(profile, source_map)
    for dimension in source_map.gold_star.dimensions:
        attributes = [sources[name] for name in dimension.attributes if name in sources]
        found = [one for one in disagreements if one.dimension == bare(dimension.name)]
        if dimension.fan_out and len(attributes) > 1:
            yield _survivor_question(profile, source_map, dimension, attributes, found)
        elif found or (fact and len(attributes) > max(len(dimension.natural_key), 1)):
            parts = [source for name, source in sources.items() if name in dimension.natural_key]
            remedies = _remedies(profile, source_map, found)
            yield _dimension_question(dimension, attributes, parts or attributes[:1], found, remedies)
    yield from _rollup_questions(profile, source_map)


def _redundancy_questions(profile: Profile, source_map: SourceMap) -> Iterator[RaisedQuestion]:
    dropped = {column.source_name for column in source_map.columns if not column.is_kept and not column.pii}
    for name, found in redundancies(profile).items():
        if name in dropped and found.same_as and found.same_as not in dropped:
            yield RaisedQuestion(
                key=f"same:{name}",
                kind="same_meaning",
                owner="analyst",
                step=1,
                text=f"Does {found.same_as} say all that {name} does?",
                why=f"{found.fact} If another system joins on {name}, it is needed all the same.",
                default=f"Drop {name}.",
                default_source="RC3",
                current=f"{name} is dropped and {found.same_as} is kept.",
                fingerprint=fingerprint([found.kind, found.same_as]),
                column=name,
                settled_by=(1, name),
            )


def _date_question(profile: Profile, source_map: SourceMap) -> Iterator[RaisedQuestion]:
    date = layout.calendar_column(source_map)
    others = [c.source_name for c in source_map.kept if is_day_type(c.silver_type) and c is not date]
    if date and others:
        move = partial(edits.place, profile, where=layout.CALENDAR)
        yield RaisedQuestion(
            key="date",
            kind="business_date",
            owner="analyst",
            step=4,
            text="Which date do reports go by?",
            why="It decides the month that each row is counted in.",
            default=f"{profile_facts.business_date(profile) or date.source_name}.",
            default_source="the profile",
            current=f"{date.source_name} feeds the calendar.",
            fingerprint=fingerprint(date.source_name),
            column=date.source_name,
            options=tuple(Option(f"date:{name}", f"Go by {name}", partial(move, names=[name])) for name in others),
            settled_by=(4, date.source_name),
        )


def _money_question(profile: Profile, name: str) -> RaisedQuestion:
    on_fact = partial(edits.place, profile, names=[name], where=DEGENERATE)
    return RaisedQuestion(
        key=f"money:{name}",
        kind="measure",
        owner="analyst",
        step=4,
        text=f"Is {name} money that adds up across rows?",
        why="Its total is what every later layer is reconciled to. A price, a rate or a balance must not be summed.",
        default="Keep each independent money measure.",
        default_source="RC9",
        current=f"{name} is summed as money.",
        fingerprint=fingerprint(name),
        column=name,
        options=(Option("not_summed", "Carry it on the fact without summing it", on_fact),),
        settled_by=(4, name),
    )


def _dimension_question(
    dimension: Dimension, attributes: list[str], parts: list[str], found: list[FanOut], remedies: tuple[Option, ...]
) -> RaisedQuestion:
    name, (key, *described) = bare(dimension.name), attributes
    disagreements, on_fact = [one.fact for one in found], [one.column for one in found if one.remedy == "on_fact"]
    apart = f", and the fact carries {join_names(on_fact)}" if on_fact else ""
    text = f"Does one {join_names(parts)} always have the same {join_names(n for n in described if n not in parts)}?"
    return RaisedQuestion(
        key=f"dimension:{key}",
        kind="fan_out" if disagreements else "dimension",
        owner="analyst",
        step=4,
        text=f"What is done where one {key} has more than one {found[0].column}?" if found else text,
        why=" ".join([*disagreements, "A member with two values would count its rows twice."]),
        default="Attributes share a flat dimension with the column that determines them.",
        default_source="RC14",
        current=f"{name} has one member for each {join_names(parts)}{apart}.",
        fingerprint=fingerprint([parts, sorted(described), [[one.column, one.remedy] for one in found]]),
        column=key,
        options=remedies,
        settled_by=(4, found[0].column if found else key),
    )


def _survivor_question(
    profile: Profile, source_map: SourceMap, dimension: Dimension, attributes: list[str], found: list[FanOut]
) -> RaisedQuestion:
    key = attributes[0]
    return RaisedQuestion(
        key=f"fan_out:{key}",
        kind="fan_out",
        owner="data_owner",
        step=4,
        text=f"Where one {key} has several values of an attribute, is the {dimension.fan_out} one right?",
        why=" ".join([*(one.fact for one in found), "The other values would not reach any report."]),
        default="Lose no value: make the attribute part of the key, or carry it on the fact.",
        default_source="RC12",
        current=f"Each member of {bare(dimension.name)} keeps its {dimension.fan_out} value.",
        fingerprint=fingerprint([dimension.fan_out, sorted(attributes), sorted(one.column for one in found)]),
        column=key,
        options=_remedies(profile, source_map, found),
    )


def _remedies(profile: Profile, source_map: SourceMap, disagreements: list[FanOut]) -> tuple[Option, ...]:
    return tuple(
        Option(
            f"{remedy}:{found.column}",
            f"{found.column}: {label.lower()}",
            partial(edits.remedy_fan_out, profile, dimension=found.dimension, name=found.column, remedy=remedy),
        )
        for found in disagreements
        for remedy, label in REMEDIES.items()
        if remedy != found.remedy and (remedy != "latest" or layout.calendar_column(source_map))
    )


def _rollup_questions(profile: Profile, source_map: SourceMap) -> Iterator[RaisedQuestion]:
    for derived in source_map.derived_columns:
        if derived.value_map and (derived.unmapped_default or derived.mapping_source):
            inputs, table = rules.derived_rule(derived).inputs, sorted([one.old, one.new] for one in derived.value_map)
            remove = partial(derive.remove_derived, profile, name=derived.name)
            yield RaisedQuestion(
                key=f"rollup:{derived.name}",
                kind="rollup",
                owner="analyst",
                step=6,
                text=f"Is {derived.name} how the business groups {join_names(inputs)}?",
                why="A grouping is a business decision, and the data cannot show that it is right.",
                default="Group only by a table that an analyst supplies; other values become UNMAPPED.",
                default_source="RC11",
                current=f"{derived.name} {rules.derived_rule(derived).describe()}.",
                fingerprint=fingerprint([inputs, table, derived.unmapped_default]),
                column=next(iter(inputs), None),
                options=(Option("remove", "Do not group it", remove),),
                settled_by=(6, ""),
            )
