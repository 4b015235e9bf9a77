"""What changed between two maps, in the analyst's words. Every difference yields a sentence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any, TypeVar

from seshat_engine.fingerprints import canonical_json
from seshat_engine.maps import rules
from seshat_engine.maps.document import (
    Column,
    DerivedColumn,
    Deviation,
    Dimension,
    RowFilter,
    SourceMap,
    TableLookup,
    Term,
    Unpivot,
)
from seshat_engine.maps.naming import bare
from seshat_engine.maps.renaming import Names, renamed_map
from seshat_engine.maps.star.layout import describe_place
from seshat_engine.plurals import join_names
from seshat_engine.profile.renaming import reworded

_Plain = dict[str, Any]
_Entry = TypeVar("_Entry", Column, TableLookup, RowFilter, DerivedColumn, Deviation, Dimension)

# The keys of a column that change what its values mean. Change packets list them in these words and this order.
MEANING_KEYS = {
    "missing_policy": "rule for missing values",
    "unit": "unit",
    "currency": "currency",
    "null_tokens": "texts read as missing",
    "letter_case": "letter case",
    "value_map": "remaps",
    "repair_encoding": "repair of encoding",
    "plain_digits": "reading of other digits",
    "unwrap_text": "unwrapping of text",
    "date_format": "date format",
    "number_format": "number format",
    "round": "rounding",
    "true_values": "texts read as true",
    "false_values": "texts read as false",
    "fill_from": "formula for missing values",
    "transform": "hashing",
}
_KEY_LABELS = {
    **MEANING_KEYS,
    **{key: f"list of {MEANING_KEYS[key]}" for key in ("null_tokens", "true_values", "false_values")},
    "columns": "list of columns",
    "name_to": "column for the headers",
    "value_to": "column for the values",
    "rename_to": "silver name",
    "silver_type": "type",
    "pii": "personal flag",
    "pii_class": "class of personal data",
    "deviation_ref": "deviation",
    "gold_placement": "place in gold",
    "value_map": "remap",
    "primary_key": "natural key",
    "drop_when": "condition",
    "when": "condition",
    "rule": "description",
    "fact": "cited fact",
    "adopted": "list of adopted defaults",
    "measures": "list of measures",
    "additive_money_measures": "list of money measures",
    "attributes": "list of attributes",
    "degenerate_dimensions": "list of columns on the fact",
    "fan_out": "value kept among several",
}
_STEPS = {
    **dict.fromkeys(["decision", "reason"], 1),
    **dict.fromkeys(["grain", "primary_key", "business_key"], 2),
    **dict.fromkeys(["pii", "pii_class", "transform", "deviation_ref"], 3),
    **dict.fromkeys(["value_map", "letter_case", "fill_from"], 6),
}
_PERSONAL = ("pii", "pii_class")


@dataclass(frozen=True)
class MapChange:
    step: int | None  # None for what no step decides
    column: str | None  # a source name
    sentence: str
    is_detail: bool = False  # usually a side effect of another change, so a short list may omit it


def describe_changes(before: SourceMap, after: SourceMap, *, renamed: Names | None = None) -> list[MapChange]:
    """`renamed` gives the later name of each source column that was declared a rename."""
    if renamed:
        said = [MapChange(1, new, f"The source column {old} is renamed {new}.") for old, new in renamed.items()]
        return said + describe_changes(_with_new_names(before, after, renamed), after)
    old, new = (one.model_copy(update={"columns": []}).to_plain() for one in (before, after))
    old_star, new_star = old["gold_star"], new["gold_star"]
    diff_derived = partial(_diff_derived, before, after)
    changes = [
        *_diff_unpivot(before.unpivot, after.unpivot),
        *_diff(before.columns, after.columns, lambda column: column.source_name, "columns", _diff_column),
        *_diff(before.lookups, after.lookups, lambda lookup: lookup.id, "lookups", _diff_lookup),
        *_diff(before.row_filters, after.row_filters, lambda rule: rule.id, "filters", _diff_filter),
        *_diff(before.derived_columns, after.derived_columns, lambda one: one.name, "derived columns", diff_derived),
        *_diff(before.gold_star.dimensions, after.gold_star.dimensions, lambda d: d.name, "dimensions", _diff_dim),
        *_diff(before.defaults.deviations, after.defaults.deviations, lambda d: d.id, "deviations", _diff_deviation),
        *_diff_fields("The table", old["meta"], new["meta"], None),
        *_diff_table("The fact", old_star.get("fact"), new_star.get("fact")),
        *_diff_table("The calendar", old_star.get("date_dimension"), new_star.get("date_dimension")),
        *_diff_fields("The star", old_star, new_star, 4, skip=("fact", "dimensions", "date_dimension")),
        *_diff_fields("The defaults", old["defaults"], new["defaults"], None, skip=("deviations",)),
        *_diff_fields("The map", old, new, None, skip=tuple(SourceMap.model_fields)),
    ]
    return sorted(changes, key=lambda change: (change.is_detail, change.step or 7))


def _with_new_names(before: SourceMap, after: SourceMap, names: Names) -> SourceMap:
    """With the deviations that say the same of a new name as they did of the old one."""
    renamed, later = (
        renamed_map(before, names).model_copy(deep=True),
        {one.id: one for one in after.defaults.deviations},
    )
    for entry in renamed.defaults.deviations:
        for key in ("reason", "fact") if entry.id in later else ():
            if (text := reworded(getattr(entry, key) or "", names)) == getattr(later[entry.id], key):
                setattr(entry, key, text)
    return renamed


def changed_keys(old: _Plain, new: _Plain) -> list[str]:
    def is_same(key: str) -> bool:
        was, now = old.get(key), new.get(key)
        # As JSON, since Python takes 1 and True for equal.
        return (key in old) == (key in new) and (was is now or canonical_json(was) == canonical_json(now))

    return [key for key in dict.fromkeys([*new, *old]) if not is_same(key)]


def _diff(
    before: Sequence[_Entry],
    after: Sequence[_Entry],
    name_of: Callable[[_Entry], str],
    plural: str,
    describe: Callable[[str, _Entry | None, _Entry | None], Iterator[MapChange]],
) -> Iterator[MapChange]:
    old_names: list[str] = [name_of(entry) for entry in before]
    new_names: list[str] = [name_of(entry) for entry in after]
    # An imported map may use a name twice, and the second entry must not hide behind the first.
    grouped: dict[str, tuple[list[_Entry], list[_Entry]]] = {name: ([], []) for name in (*new_names, *old_names)}
    for side, entries in enumerate((before, after)):
        for entry in entries:
            grouped[name_of(entry)][side].append(entry)
    for name, sides in grouped.items():
        for old, new in zip_longest(*sides):
            yield from describe(name, old, new)
    in_both = {name for name, (olds, news) in grouped.items() if len(olds) == len(news)}
    if [name for name in old_names if name in in_both] != [name for name in new_names if name in in_both]:
        yield MapChange(None, None, f"The {plural} are in a different order.", is_detail=True)


def _diff_column(name: str, old: Column | None, new: Column | None) -> Iterator[MapChange]:
    if new is None:
        yield MapChange(1, name, f"{name} is no longer in the map.")
        return
    if old == new and not (new.model_extra or new.value_map or new.fill_from):  # in those, 1 would equal True
        return
    base = old or Column(source_name=name, decision="drop")
    is_flipped = old is None or old.is_kept != new.is_kept
    if is_flipped:
        kept = f"kept as {new.rename_to} ({new.silver_type}, {describe_place(new.gold_placement)})"
        yield MapChange(1, name, f"{name} is {'now' if old else 'new, and'} {kept if new.is_kept else 'dropped'}.")
    for key, change in _diff_keys(name, base.to_plain(), new.to_plain()):
        is_implied = is_flipped and key not in _PERSONAL and not (key == "transform" and new.transform)
        is_detail = is_implied or key in ("silver_only", "deviation_ref", "reason")
        yield MapChange(_STEPS.get(key, 4 if key in Column.model_fields else None), name, change, is_detail)


def _diff_lookup(name: str, old: TableLookup | None, new: TableLookup | None) -> Iterator[MapChange]:
    item = f"The lookup {name}"
    if not (old and new):
        lookup = new or old
        summary = f"{rules.LookupRule(lookup).describe()}; {rules.UNMATCHED[lookup.unmatched]}" if lookup else ""
        yield from _diff_entry(item, old, new, 5, summary)
        return
    was, now = (rules.LookupRule(one) for one in (old, new))
    if was.fingerprint(()) != now.fingerprint(()):
        yield MapChange(5, None, f"{item} now finds {now.describe()}. It found {was.describe()}.")
    if old.unmatched != new.unmatched:
        yield MapChange(
            5, None, f"In the lookup {name}, {rules.UNMATCHED[new.unmatched]}. It was set to {old.unmatched}."
        )
    yield from _diff_fields(item, old.to_plain(), new.to_plain(), 5, skip=("table", "match", "as_of", "unmatched"))


def _diff_filter(name: str, old: RowFilter | None, new: RowFilter | None) -> Iterator[MapChange]:
    rule = new or old
    summary = f"drop a row when {rules.FilterRule(rule).describe()}" if rule else ""
    yield from _diff_entry(f"Filter {name}", old, new, 5, summary)


def _diff_derived(
    before: SourceMap, after: SourceMap, name: str, old: DerivedColumn | None, new: DerivedColumn | None
) -> Iterator[MapChange]:
    derived = new or old
    rule = rules.derived_rule(derived, after if new else before) if derived else None
    step = 2 if isinstance(rule, rules.RowNumberRule) else int(rule.step) if rule else None
    yield from _diff_entry(f"The derived column {name}", old, new, step, rule.describe() if rule else "")


def _diff_unpivot(old: Unpivot | None, new: Unpivot | None) -> Iterator[MapChange]:
    if not (old and new):
        if unpivot := new or old:
            words = unpivot.describe(limit=len(unpivot.columns))
            yield MapChange(1, None, f"The unpivot is {'added' if new else 'removed'}: {words}")
        return
    plain = old.to_plain(), new.to_plain()
    for ours, theirs, verb in (new, old, "now"), (old, new, "no longer"):
        if names := [name for name in ours.columns if name not in theirs.columns]:
            yield MapChange(1, None, f"The unpivot {verb} takes {join_names(names, limit=len(names))}.")
            plain[0]["columns"] = plain[1]["columns"]
    yield from (MapChange(1, None, sentence) for _, sentence in _diff_keys("The unpivot", *plain))


def _diff_dim(name: str, old: Dimension | None, new: Dimension | None) -> Iterator[MapChange]:
    dimension = new or old
    yield from _diff_entry(
        f"The dimension {bare(name)}", old, new, 4, join_names(dimension.attributes if dimension else ())
    )


def _diff_deviation(name: str, old: Deviation | None, new: Deviation | None) -> Iterator[MapChange]:
    deviation = new or old
    yield from _diff_entry(f"The deviation from {name}", old, new, None, (deviation and deviation.reason) or "")


def _diff_entry(
    item: str, old: _Entry | None, new: _Entry | None, step: int | None, summary: str
) -> Iterator[MapChange]:
    if old and new:
        for key, sentence in _diff_keys(item, old.to_plain(), new.to_plain()):
            yield MapChange(step, None, sentence, is_detail=key in ("attributes", "rule"))
        return
    summary = summary and f": {summary.rstrip('.')}"
    yield MapChange(step, None, f"{item} is {'added' if new else 'removed'}{summary}.")
    if new:
        yield from (MapChange(step, None, text, is_detail=True) for _, text in _diff_keys(item, {}, new.to_plain()))


def _diff_table(item: str, old: _Plain | None, new: _Plain | None) -> Iterator[MapChange]:
    if old and new:
        yield from _diff_fields(item, old, new, 4)
    elif part := new or old:
        yield MapChange(4, None, f"{item}, {bare(part['name'])}, is {'added' if new else 'removed'}.")
        yield from (MapChange(4, None, text, is_detail=True) for _, text in _diff_keys(item, {}, new or {}))


def _diff_fields(
    item: str, old: _Plain, new: _Plain, step: int | None, skip: Sequence[str] = ()
) -> Iterator[MapChange]:
    for key, sentence in _diff_keys(item, old, new):
        if key not in skip:
            is_implied = key in ("adopted", "measures", "degenerate_dimensions") or (step, key) == (4, "grain")
            yield MapChange(_STEPS.get(key, step), None, sentence, is_detail=is_implied)


def _diff_keys(item: str, old: _Plain, new: _Plain) -> Iterator[tuple[str, str]]:
    for key in changed_keys(old, new):
        was, now = old.get(key), new.get(key)
        what = f"{item}: the {_KEY_LABELS.get(key, key.replace('_', ' '))}"
        if key == "value_map" and (pairs := _changed_pairs(was, now)):
            yield key, f"{what} {pairs}."
        elif key not in new:
            yield key, f"{what} is removed; it was {_format(key, was)}."
        elif was is None:
            yield key, f"{what} is set to {_format(key, now)}."
        else:
            yield key, f"{what} changes from {_format(key, was)} to {_format(key, now)}."


def _changed_pairs(was: object, now: object) -> str:
    try:
        old, new = ({entry["from"]: entry["to"] for entry in side or ()} for side in (was, now))  # type: ignore[attr-defined]
    except (TypeError, KeyError):  # an unknown key that happens to have this name
        return ""
    parts = [f"turns “{value}” into “{new[value]}”" for value in new if old.get(value) != new[value]]
    return ", ".join([*parts, *(f"no longer changes “{value}”" for value in old if value not in new)])


def _format(key: str, value: object) -> str:
    match value:
        case None | []:
            return "nothing"
        case bool():
            return "yes" if value else "no"
        case str():
            return f"“{describe_place(value) if key == 'gold_placement' and ':' not in value else value}”"
        case {"operator": "add" | "subtract" | "multiply" | "divide"} if key in ("fill_from", "formula"):
            return _try_describe(value, lambda plain: rules.describe_term(Term.model_validate(plain)))
        case [{"column": _, "is": _}, *_] if key in ("when", "drop_when"):
            return _try_describe(value, lambda plain: rules.FilterRule(RowFilter(id="", drop_when=plain)).describe())
        case list() if all(isinstance(item, str) for item in value):
            return f"“{', '.join(value)}”"
    return canonical_json(value)


def _try_describe(value: Any, describe: Callable[[Any], str]) -> str:
    try:
        return f"“{describe(value)}”"
    except ValueError:
        return canonical_json(value)
