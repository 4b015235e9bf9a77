"""Questions about what the map takes columns to mean: money, the reporting date and groupings."""

from collections.abc import Iterator
from functools import partial

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import profile_facts, rules
from seshat_engine.maps.document import DEGENERATE, Column, SourceMap
from seshat_engine.maps.questions import concerns, restoring
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.redundancy import redundancies
from seshat_engine.maps.star import edits, layout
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
            yield _money_question(profile, source_map, sources[name])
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
                concerns=partial(concerns.values, name=found.same_as),
            )


def _date_question(profile: Profile, source_map: SourceMap) -> Iterator[RaisedQuestion]:
    date = layout.calendar_column(source_map)
    others = [c.source_name for c in source_map.kept if is_day_type(c.silver_type) and c is not date]
    if date and others:
        now = date.name_in_rules
        move = partial(edits.place, profile, where=layout.CALENDAR)
        yield RaisedQuestion(
            key="date",
            kind="business_date",
            owner="analyst",
            step=4,
            text="Which date do reports go by?",
            why="It decides the month that each row is counted in.",
            default=f"{profile_facts.business_date(profile) or now}.",
            default_source="the profile",
            current=f"{now} feeds the calendar.",
            fingerprint=fingerprint(now),
            column=now,
            options=tuple(Option(f"date:{name}", f"Go by {name}", partial(move, names=[name])) for name in others),
            settled_by=(4, now) if isinstance(date, Column) else (6, ""),
            concerns=concerns.reporting_date,
        )


def _money_question(profile: Profile, source_map: SourceMap, name: str) -> RaisedQuestion:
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
        concerns=partial(concerns.summing, name=name),
        restore=partial(restoring.place, profile, earlier=source_map, name=name),
        describe=partial(_describe_summing, name=name),
    )


def _describe_summing(source_map: SourceMap, name: str) -> str:
    column, fact = source_map.column(name), source_map.gold_star.fact
    if not (column and column.is_kept and fact):
        return ""
    return f"{name} is {'summed, but not as money' if column.rename_to in fact.measures else 'not summed'}."


def _rollup_questions(profile: Profile, source_map: SourceMap) -> Iterator[RaisedQuestion]:
    for derived in source_map.derived_columns:
        if derived.value_map and (derived.unmapped_default or derived.mapping_source):
            inputs, table = rules.derived_rule(derived).inputs, sorted([one.old, one.new] for one in derived.value_map)
            remove = partial(derive.remove_with_readers, profile, name=derived.name)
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
                concerns=partial(concerns.derived_column, name=derived.name),
                restore=partial(restoring.derived_column, profile, earlier=source_map, name=derived.name),
            )
