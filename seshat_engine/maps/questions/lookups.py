"""The data owner's question on the rows that a lookup does not match."""

from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap, TableLookup
from seshat_engine.maps.origins import made_from
from seshat_engine.maps.questions import concerns
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.steps import lookups
from seshat_engine.profile.model import Profile

KEY = "unmatched:"

_OPTIONS = {
    "block": "Stop the build until they match",
    "keep": "Keep them, with nothing in the taken columns",
    "drop": "Drop them, and count them in the ledger",
}


def questions(
    profile: Profile, source_map: SourceMap, with_unmatched: Collection[str] = ()
) -> Iterator[RaisedQuestion]:
    """`with_unmatched` are the lookups whose dry run finds such rows. One that blocks and has none asks nothing."""
    for lookup in source_map.lookups:
        if lookup.unmatched != "block" or lookup.id in with_unmatched:
            yield _question(profile, source_map, lookup)


def _question(profile: Profile, source_map: SourceMap, lookup: TableLookup) -> RaisedQuestion:
    choose = partial(lookups.set_unmatched, profile, lookup_id=lookup.id)
    finds, needed = rules.LookupRule(lookup).describe(), _needed_on_every_row(source_map, lookup)
    if_kept = f"None can be kept, since {needed}." if needed else "One that is kept is in no group of what is taken."
    return RaisedQuestion(
        key=f"unmatched:{lookup.id}",
        kind="unmatched",
        owner="data_owner",
        step=5,
        text=f"What happens to rows that find no match in {lookup.table}?",
        why=f"The lookup {lookup.id} finds {finds}. A row that is dropped leaves every total. {if_kept}",
        default="The build stops, so that no row is lost or left unlabelled without a decision.",
        default_source="the rule for lookups",
        current=_describe(source_map, lookup.id),
        fingerprint="",
        column=next((name for name in lookup.match if source_map.column(name)), None),
        options=tuple(
            Option(key, label, partial(choose, unmatched=key))
            for key, label in _OPTIONS.items()
            if key != lookup.unmatched and not (needed and key == "keep")
        ),
        concerns=partial(_matching, lookup_id=lookup.id),
        restore=partial(choose, unmatched=lookup.unmatched),
        describe=partial(_describe, lookup_id=lookup.id),
    )


def _needed_on_every_row(source_map: SourceMap, lookup: TableLookup) -> str:
    """Why a row cannot do without its match, if it cannot."""
    taken = {one.name for one in source_map.taken_through(lookup.id)}
    for day in source_map.date_columns:
        if not taken.isdisjoint(made_from(source_map, [day.name_in_rules])):
            return f"the calendar needs its {day.silver_name}"
    return next((f"the key needs its {name}" for name in source_map.meta.primary_key if name in taken), "")


def _describe(source_map: SourceMap, lookup_id: str) -> str:
    lookup = source_map.lookup_named(lookup_id)
    return f"In the lookup {lookup_id}, {rules.UNMATCHED[lookup.unmatched]}." if lookup else ""


def _matching(source_map: SourceMap, lookup_id: str) -> object:
    if (lookup := source_map.lookup_named(lookup_id)) is None:
        return None
    rule = rules.LookupRule(lookup)
    return [lookup.unmatched, rule.fingerprint(()), [concerns.values(source_map, name) for name in sorted(rule.inputs)]]
