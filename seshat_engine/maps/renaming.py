"""Makes a map read source columns under new names. Silver and gold keep their names and their values."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from seshat_engine.maps import rules
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import Column, Remap, SourceMap
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps.grain import grain_sentence

Names = Mapping[str, str]  # the new name for each old one


def composed(steps: Iterable[Names]) -> dict[str, str]:
    """What several renames, one after the other, do to the names that there were before the first."""
    names: dict[str, str] = {}
    for step in steps:
        given = set(names.values())
        first = {old: new for old, new in step.items() if old not in given and old not in names}
        names = {old: step.get(now, now) for old, now in names.items()} | first
    return {old: new for old, new in names.items() if old != new}


def reversed_names(names: Names) -> dict[str, str]:
    return {new: old for old, new in names.items()}


def renamed_map(source_map: SourceMap, names: Names) -> SourceMap:
    """The entry that a new name has already, from when it was taken for a new column, gives way to the old one's."""
    known = source_map.source_names
    names = {old: new for old, new in names.items() if old in known}
    if not names:
        return source_map
    draft = without_columns(source_map, set(names.values()) - set(names))
    key = [column.source_name for column in draft.key_columns]
    noted = [one for one in draft.derived_columns if one.rule == rules.derived_rule(one).note]
    for rule in rules.all_rules(draft):
        rule.rename_inputs(names)
    for derived in noted:
        derived.rule = rules.derived_rule(derived).note
    _reword_grain(draft, key, names)
    if unpivot := draft.unpivot:
        if headers := draft.column(unpivot.name_to):
            _keep_headers(headers, {old: new for old, new in names.items() if old in unpivot.columns})
        unpivot.columns = [names.get(name, name) for name in unpivot.columns]
    return draft


def rename_faults(source_map: SourceMap, names: Names) -> Iterator[str]:
    """Why the map would mean something else under these names, each with what to do."""
    unpivot, key = source_map.unpivot, {column.source_name for column in source_map.key_columns}
    read = {name for rule in rules.column_uses(source_map) for name in rule.inputs}
    for old, new in names.items():
        if new in key:
            yield f"{quoted(new)} has been made part of the key. Choose {quoted(old)} again in step 2 first."
        if new in read and source_map.derived_named(new):
            yield f"Rules read a derived column named {quoted(new)}. Give that another name in step 6 first."
        if unpivot and new in unpivot.makes:
            yield f"The unpivot makes a column named {quoted(new)}. Give that another name in step 1 first."
        if unpivot and old in unpivot.columns and _reads_raw_text(source_map, unpivot.name_to):
            yield (
                f"{quoted(old)} is unpivoted, and a rule reads the text of its header in {quoted(unpivot.name_to)}. "
                "Change the unpivot's list in step 1 instead, and then that rule."
            )


def without_columns(source_map: SourceMap, names: Collection[str]) -> SourceMap:
    """A copy without these columns' entries. A rule that reads one stays."""
    draft = source_map.model_copy(deep=True)
    for column in draft.kept:
        if column.source_name in names:
            layout.take_out(draft, column.silver_name)
    draft.columns = [column for column in draft.columns if column.source_name not in names]
    if draft.unpivot:
        draft.unpivot.columns = [name for name in draft.unpivot.columns if name not in names]
    return draft


def _reword_grain(draft: SourceMap, key: list[str], names: Names) -> None:
    """Only the sentence that lists the key's source names. What a person wrote stays."""
    was, now = grain_sentence(key), grain_sentence([names.get(name, name) for name in key])
    if all(sentence.startswith("one row for each") for sentence in (was, now)):
        for part in (draft.meta, draft.gold_star.fact):
            if part and part.grain == was:
                part.grain = now


def _keep_headers(headers: Column, names: Names) -> None:
    """An unpivoted column's name is a value in silver, so the new one is read as the old one was."""
    for old, new in names.items():
        if old in headers.null_tokens:
            headers.null_tokens = [new if token == old else token for token in headers.null_tokens]
        elif line := next((one for one in headers.value_map if one.old == old), None):
            line.old = new
            if line.new == new:
                headers.value_map.remove(line)
        else:
            headers.value_map.append(Remap(old=new, new=old))


def _reads_raw_text(source_map: SourceMap, name: str) -> bool:
    """Whether a rule reads the column as it landed, where no remap reaches."""
    plan, _ = resolve(source_map, [column.source_name for column in source_map.columns])
    parts = list(rules.parts_of(plan))
    texts = sum(isinstance(part, rules.Text) and part.source == name for part in parts)
    return texts > sum(isinstance(part, rules.Cleaned) and part.text.source == name for part in parts)
