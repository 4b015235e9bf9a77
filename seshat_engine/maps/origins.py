"""A derived column's `derived_from`, which the kit needs to be one kept column, whatever the rule reads."""

from collections.abc import Collection, Iterable

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import Column, DerivedColumn, SourceMap


def set_origin(draft: SourceMap, derived: DerivedColumn, *, avoided: Collection[str] = ()) -> None:
    """Chooses the first kept column that the rule is made from, or else a part of the key, or else any."""
    rule = rules.derived_rule(derived)
    kept = [one for one in (*draft.key_columns, *draft.kept) if one.is_kept and one.source_name not in avoided]
    names = [one.source_name for one in sorted(kept, key=lambda one: one.is_flagged)]
    if not names:
        raise InputError(f"{derived.name} needs a kept column beside it. Keep one first.")
    origin = next((name for name in made_from(draft, _read_by(draft, derived)) if name in names), names[0])
    if rule.reads_one_column:
        derived.reads = None if rule.read == origin else rule.read
    derived.derived_from = origin


def ready_for_gold(draft: SourceMap, derived: DerivedColumn) -> None:
    """An imported column that stayed in silver may have any origin, or none."""
    kept = {name for column in draft.kept for name in (column.source_name, column.rename_to)}
    origin = derived.derived_from
    if not (isinstance(origin, str) and origin in kept) and _read_by(draft, derived):
        set_origin(draft, derived)


def move_off(draft: SourceMap, column: Column) -> None:
    """Gives another origin to the derived columns of a column that is being dropped. They still read its text."""
    for derived in draft.derivations:
        if derived.derived_from in (column.source_name, column.rename_to) and derived.derived_from:
            derived.derived_from = column.source_name
            set_origin(draft, derived, avoided=[column.source_name])


def in_order_of_need(derived: Iterable[DerivedColumn]) -> list[DerivedColumn]:
    """Each after those that it builds on, and otherwise in the order given."""
    within = SourceMap(columns=[], derived_columns=list(derived))
    names = {one.name for one in within.derived_columns}
    return sorted(within.derived_columns, key=lambda one: len(names.intersection(made_from(within, [one.name]))))


def made_from(draft: SourceMap, names: list[str]) -> list[str]:
    """These columns, then those that the derived ones among them read, and so on."""
    found = list(names)
    for name in found:
        if isinstance(derived := draft.named(name), DerivedColumn):
            found += [one for one in _read_by(draft, derived) if one not in found]
    return found


def _read_by(draft: SourceMap, derived: DerivedColumn) -> list[str]:
    """A taken column follows from those that its lookup matches."""
    lookup = draft.lookup_named(derived.lookup)
    return rules.LookupRule(lookup).inputs if lookup else rules.derived_rule(derived).named
