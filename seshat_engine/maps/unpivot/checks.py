"""What is wrong with a map's unpivot, judged from the source's column names."""

from collections import Counter
from collections.abc import Collection, Iterator

from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.checks import checked_plan, in_step_order
from seshat_engine.maps.document import SourceMap, Unpivot
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import Plan
from seshat_engine.maps.rules.scope import Others
from seshat_engine.plurals import counted, join_names

_OF_COVERAGE = ("column_unmapped", "unknown_column")


def checked_source(
    source_map: SourceMap,
    landed: Collection[str],
    *,
    masked: Collection[str] = (),
    others: Others | None = None,
    unruled: Collection[str] = (),
) -> tuple[Plan, list[Blocker]]:
    """`checked_plan`, given the columns as they landed."""
    unpivot = source_map.unpivot
    names = mapped_names(unpivot, landed)
    plan, blockers = checked_plan(source_map, names, masked=masked, others=others, unruled=unruled)
    if unpivot is None:
        return plan, blockers
    if faults := list(name_faults(unpivot, landed)):
        # Until it runs, every column that it reads or makes would be reported as well.
        blockers = [found for found in blockers if found.code not in _OF_COVERAGE]
    return plan, in_step_order([*faults, *_list_faults(unpivot, landed), *blockers])


def can_run(unpivot: Unpivot, landed: Collection[str]) -> bool:
    return not any(name_faults(unpivot, landed))


def mapped_names(unpivot: Unpivot | None, landed: Collection[str]) -> list[str]:
    """The columns that the rest of the map is about: those that stay, then the two that the unpivot makes."""
    if unpivot is None or not can_run(unpivot, landed):
        return list(landed)
    listed = set(unpivot.columns)
    return [*(name for name in landed if name not in listed), *unpivot.makes]


def changed_columns(source_map: SourceMap, landed: Collection[str]) -> Iterator[str]:
    """Why a map that unpivots would miss rows of a later source. New columns are counted, as a name may be a value."""
    if source_map.unpivot is None:
        return
    if absent := join_names(quoted(name) for name in source_map.unpivot.columns if name not in landed):
        yield f"It has no column {absent}, which the unpivot lists."
    if new := len(set(landed) - source_map.source_names.difference(source_map.unpivot.makes)):
        yield f"It has {counted(new, 'new column')}, which the map may need to unpivot."


def name_faults(unpivot: Unpivot, landed: Collection[str]) -> Iterator[Blocker]:
    """The faults that keep it from running at all."""
    if not unpivot.columns:
        yield blocker("unsupported_rule", FixStep.KEEP, "The unpivot lists no column. List some, or remove it.")
    for key, name in (("name_to", unpivot.name_to), ("value_to", unpivot.value_to)):
        if not name.strip():
            yield blocker("bad_name", FixStep.KEEP, f"The unpivot's {key} is blank. Name the column that it makes.")
        elif name in landed:
            message = f"The unpivot makes {quoted(name)}, and the source has a column of that name. Choose another."
            yield blocker("duplicate_name", FixStep.KEEP, message)
    if unpivot.name_to == unpivot.value_to and unpivot.name_to.strip():
        message = f"The unpivot calls both of its new columns {quoted(unpivot.name_to)}. Rename one."
        yield blocker("duplicate_name", FixStep.KEEP, message)


def _list_faults(unpivot: Unpivot, landed: Collection[str]) -> Iterator[Blocker]:
    listed, present = Counter(unpivot.columns), set(landed)
    if absent := join_names(quoted(name) for name in listed if name not in present):
        message = f"The unpivot lists {absent}, which the source does not have. Change its list, or declare a rename."
        yield blocker("unknown_column", FixStep.KEEP, message)
    if repeated := join_names(quoted(name) for name, times in listed.items() if times > 1):
        yield blocker("duplicate_name", FixStep.KEEP, f"The unpivot lists {repeated} twice. List each column once.")
