"""Questions for governance: one for each sensitive column that the map keeps, unflags or reads, imported or not."""

from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.document import DROPPED, Column, SourceMap
from seshat_engine.maps.questions import restoring
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import keep, personal
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile

# The parts of a column's own entry that name or test its values.
_OWN_RULES = {"value_map", "true_values", "false_values"}


def sensitive_columns(profile: Profile, source_map: SourceMap, earlier: Collection[str]) -> set[str]:
    marked = {column.source_name for column in source_map.columns if column.is_flagged}
    return {*earlier, *profile.sensitive_columns, *marked}


def questions(profile: Profile, source_map: SourceMap, sensitive: Collection[str]) -> Iterator[RaisedQuestion]:
    places = layout.places(source_map)
    entries: dict[str, list[Column]] = {}
    for column in source_map.columns:
        entries.setdefault(column.source_name, []).append(column)
    for name in sorted(sensitive):
        # An imported map may list a column twice, or not at all while a rule reads it.
        own = entries.get(name, [])
        uses = _uses(source_map, name, own)
        if uses or any(column.is_kept or not column.pii for column in own):
            yield _ruling_question(profile, source_map, name, own, uses, places)


def _uses(source_map: SourceMap, name: str, own: list[Column]) -> dict[str, list[object]]:
    """The fingerprints of the rules that read the column's values, by a description of the use."""
    aliases = rules.built_on(source_map, [name])
    is_kept = any(column.is_kept for column in own)
    uses: dict[str, list[object]] = {}
    for rule in rules.column_uses(source_map):
        # Numbering rows by a kept key column reveals nothing more about it.
        is_numbering = isinstance(rule, rules.DerivedRule) and source_map.is_row_number(rule.entry)
        if not aliases.isdisjoint(rule.values_read) and not (is_kept and is_numbering):
            uses.setdefault(rule.use, []).append(rule.fingerprint(aliases))
    return uses


def _handling_state(profile: Profile, column: Column, places: dict[str, str]) -> list[object]:
    stats = profile.by_name.get(column.source_name)
    named = sorted(set(column.null_tokens) - set(stats.placeholders if stats else ()))
    reaches_gold = column.gold_placement != DROPPED or places.get(column.rename_to or "", DROPPED) != DROPPED
    own_rules = [column.model_dump(mode="json", include=_OWN_RULES), named, column.transform, reaches_gold]
    return [column.pii, own_rules if column.is_kept else None]


def _ruling_question(
    profile: Profile,
    source_map: SourceMap,
    name: str,
    own: list[Column],
    uses: dict[str, list[object]],
    places: dict[str, str],
) -> RaisedQuestion:
    in_clear = any(column.is_kept and not column.transform for column in own)
    is_hashed = not in_clear and any(column.is_kept for column in own)
    is_cleared = any(not column.pii for column in own)
    state = "kept in clear" if in_clear else "kept as a keyed hash" if is_hashed else "dropped"
    if is_hashed:
        text = f"May {name} be kept as a keyed hash?"
    elif is_cleared:
        text = f"Is it right that {name} identifies nobody?"
    else:
        text = f"May {name} be published?" if in_clear else f"May rules read the values of {name}?"
    options = [
        Option("drop", f"Drop {name}, and every rule that reads it", partial(personal.refuse, profile, name=name))
    ]
    if in_clear and name in profile.by_name and not keep.rules_that_need(source_map, name):
        hashed = partial(personal.handle, profile, names=[name], handling="hash")
        options.append(Option("hash", personal.HANDLINGS["hash"], hashed))
    facts = [state, *(["marked as not personal"] if is_cleared else []), *uses]
    stats = profile.by_name.get(name)
    cause = stats.pii_reason if stats and name in profile.sensitive_columns else "It was marked as personal."
    return RaisedQuestion(
        key=f"pii:{name}",
        kind="personal_data",
        owner="governance",
        step=3,
        text=text,
        why=f"{cause} Once a value is published, it cannot be taken back.".strip(),
        default=f"Drop {name}.",
        default_source="RC4",
        current=f"{name} is {join_names(facts, len(facts))}.",
        fingerprint=fingerprint([[_handling_state(profile, column, places) for column in own], list(uses.values())]),
        column=name,
        options=tuple(options),
        is_ruling=True,
        unmasks=in_clear or (is_cleared and not is_hashed),
        restore=partial(restoring.personal_column, profile, earlier=source_map, name=name),
    )
