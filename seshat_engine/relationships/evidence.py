"""Weighs whether one column refers to a key. Either the names say so, or the values are too alike for chance."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from seshat_engine.profile import vocabulary
from seshat_engine.relationships.columns import Standing, TableColumn
from seshat_engine.relationships.names import KeyName, Likeness, likeness, names_a_known_thing, names_a_role
from seshat_engine.relationships.sketches import Overlap

LEAST_SHARE = 0.5  # of the rows or of the values must match, however clear the names are
_MOST, _NEARLY_ALL = 0.8, 0.95
_ROW_NUMBERS = vocabulary.ROW | {"unnamed"}
_CALENDARS = vocabulary.DATE | {"calendar", "kalender", "calendrier", "calendario", "period", "month"}


@dataclass(frozen=True)
class Proposal:
    """A relationship that is still to be proven. `weight` only orders rivals, and is never shown."""

    columns: tuple[TableColumn, ...]
    key: tuple[TableColumn, ...]
    likeness: Likeness
    weight: float
    reasons: tuple[str, ...]
    is_whole_copy: bool = False  # the names say that it takes all these columns, even if fewer would do


def single_column_proposals(columns: Sequence[TableColumn]) -> list[Proposal]:
    keys = [column for column in columns if column.standing > Standing.NO_KEY]
    found = {
        (column, key): proposal
        for column, key in product(columns, keys)
        if _may_refer(column, key)
        and (overlap := best_overlap(column, key))
        and (proposal := _weigh(column, key, overlap))
    }
    borrowed = {
        column
        for (column, key), proposal in found.items()
        if (key, column) not in found or found[key, column].weight < proposal.weight
    }
    rivals: dict[TableColumn, list[Proposal]] = defaultdict(list)
    for (column, key), proposal in found.items():
        change = _weight_of_borrowed(column, key) if key in borrowed else 0
        rivals[column].append(replace(proposal, weight=proposal.weight + change))
    return [proposal for group in rivals.values() if not _is_toss_up(group) for proposal in group]


def _weight_of_borrowed(column: TableColumn, key: TableColumn) -> int:
    """A key that itself refers to another is only a link in a chain, unless a name points at its table."""
    if likeness(column.name, key.table_words) == Likeness.SAME:
        return 0
    is_detail = column.table_words[: len(key.table_words)] == key.table_words != column.table_words
    return 3 if is_detail and key.standing >= Standing.LEADING and column.name == key.name else -5


def _is_toss_up(rivals: Sequence[Proposal]) -> bool:
    """Whether only its numbers speak for a column, and they fit two tables equally."""
    best, *others = sorted(rivals, key=lambda one: -one.weight)
    is_nameless = best.likeness < Likeness.KINDRED and best.key[0].texts.is_numbers
    return is_nameless and any(one.weight == best.weight for one in others)


def _may_refer(column: TableColumn, key: TableColumn) -> bool:
    return column is not key and (column.table is not key.table or key.standing >= Standing.LEADING)


def name_likeness(column: TableColumn, key: TableColumn) -> Likeness:
    """The best match of the column's name with that of the key or of its table."""
    if not column.surplus_rows and set(column.name.subject) <= _ROW_NUMBERS:
        return Likeness.NONE
    is_own_table = column.table is key.table
    with_table = likeness(column.name, key.table_words)
    if not is_own_table and column.name.subject:  # `status_id` in `orders` means `order_status`
        in_full = likeness(KeyName(column.table_words + column.name.words), key.table_words)
        with_table = in_full if in_full == Likeness.SAME else with_table
    if is_own_table and (with_table == Likeness.SAME or set(column.name.subject) <= set(key.table_words)):
        return Likeness.NONE  # another id of the same row
    if names_a_role(column.name, key.table_words, is_own_table=is_own_table):
        with_table = max(with_table, Likeness.ROLE)
    if key.standing < Standing.LEADING and column.texts.is_numbers:
        with_table = Likeness.NONE  # it would mean the table's first key
    return max(with_table, likeness(column.name, key.name.subject))


def name_reason(column: TableColumn, key: TableColumn, alike: Likeness) -> str:
    name = column.profile.name
    if name == key.profile.name:
        return f"Both tables have a column {name}."
    if alike == Likeness.ROLE:
        return f"{name} names a role that a row of {key.table.name} can have."
    return f"{name} is named like {key.label}."


def best_overlap(column: TableColumn, key: TableColumn) -> Overlap | None:
    pairs = [(ours, theirs) for ours in column.dates for theirs in key.dates] or [(column.texts, key.texts)]
    overlaps = (Overlap(*pair) for pair in pairs if pair[0].by_value[0] <= pair[1].points[-1])
    return max(
        (one for one in overlaps if one.found and one.share >= LEAST_SHARE), key=lambda one: one.share, default=None
    )


def _weigh(column: TableColumn, key: TableColumn, overlap: Overlap) -> Proposal | None:
    alike = name_likeness(column, key)
    by_values = _values_reason(column, key, overlap, alike)
    by_name = _names_suffice(column, key, overlap, alike)
    if not (by_name or by_values):
        return None
    reasons = [name_reason(column, key, alike)] if by_name or alike >= Likeness.SHORTENED else []
    names_table = likeness(column.name, key.table_words)
    weight = (alike if by_name else min(alike, 2)) + 3 * bool(by_values and not overlap.key.is_numbers)
    weight_of_values = 3 * overlap.value_share + overlap.row_share + overlap.coverage + bool(by_values)
    has_same_suffix = column.name.words[-1:] == key.name.words[-1:]
    total = weight + weight_of_values + 0.6 * key.standing + 0.25 * names_table + has_same_suffix
    return Proposal((column,), (key,), alike, total, (*reasons, *filter(None, [by_values])))


def _names_suffice(column: TableColumn, key: TableColumn, overlap: Overlap, alike: Likeness) -> bool:
    if key.standing == Standing.UNIQUE:  # a name or the like, which only a column named after the table refers to
        is_named = likeness(column.name, key.table_words) >= Likeness.QUALIFIED and column.table is not key.table
        return is_named and not overlap.key.is_numbers and not key.is_date and overlap.share >= _MOST
    if alike == Likeness.SAME and column.standing >= Standing.LEADING and overlap.coverage < LEAST_SHARE:
        own, other = likeness(column.name, column.table_words), likeness(column.name, key.table_words)
        if own >= max(other, Likeness.SHORTENED):
            return False  # two tables of like names that each number their rows
    if column.standing == Standing.OWN or (key.is_date and not column.is_id):
        return alike == Likeness.SAME and key.standing >= max(column.standing, Standing.LEADING)
    is_plausible = not overlap.key.is_numbers or overlap.spans_key
    if alike == Likeness.SAME:
        return column.is_id or is_plausible or column.name == key.name or _is_singular(column)
    if column.standing == Standing.LEADING and column.name.subject[-1:] == column.table_words[-1:]:
        return False  # `line_id` numbers the rows of `order_lines`
    if key.standing < Standing.LEADING and overlap.key.is_numbers:
        return False
    if alike == Likeness.QUALIFIED:
        return overlap.share >= _MOST and (column.is_id or (is_plausible and _is_singular(column)))
    if alike == Likeness.SHORTENED:
        return overlap.share >= _MOST and (is_plausible or (column.is_id and overlap.value_share >= _NEARLY_ALL))
    if alike == Likeness.ROLE:
        return overlap.share >= _MOST
    return alike == Likeness.KINDRED and is_plausible and overlap.value_share >= _NEARLY_ALL


def _is_singular(column: TableColumn) -> bool:
    """A column `orders` counts them, and a column `order` refers to one."""
    return column.heading.words[-1:] == list(column.name.words[-1:])


def _values_reason(column: TableColumn, key: TableColumn, overlap: Overlap, alike: Likeness) -> str:
    """Why the values alone show it, if they do."""
    if key.is_date and column.is_date:
        is_calendar = not _CALENDARS.isdisjoint(key.table_words[-1:]) and column.table is not key.table
        is_day = is_calendar and overlap.share >= _NEARLY_ALL and column.standing < Standing.OWN
        return f"Its dates are those of the calendar {key.table.name}." if is_day else ""
    if key.standing < Standing.OTHER_ID or column.standing > key.standing:
        return ""
    is_own_id = column.is_id and likeness(column.name, column.table_words) >= Likeness.SHORTENED
    if is_own_id and column.table is not key.table and key.name.subject and alike < Likeness.SHORTENED:
        return ""  # each is the id of something else
    if not overlap.key.is_numbers:
        return f"Its values are codes that {key.label} holds." if _are_same_codes(column, key, overlap) else ""
    if key.standing < Standing.LEADING or overlap.value_share < _MOST or column.heading.says(vocabulary.CALENDAR):
        return ""
    is_hinted = column.is_id or alike > Likeness.NONE
    if overlap.chance_of_gaps <= (1e-4 if is_hinted else 1e-8):
        return f"{key.label} has gaps, and its numbers avoid them."
    is_counter = column.standing >= Standing.LEADING or (not column.surplus_rows and overlap.coverage > _MOST)
    if is_counter or (alike == Likeness.NONE and names_a_known_thing(column.name)):
        return ""
    if overlap.chance_of_range <= (0.008 if is_hinted else 0.003):
        return f"Its numbers end where those of {key.label} do."
    return ""


def _are_same_codes(column: TableColumn, key: TableColumn, overlap: Overlap) -> bool:
    """Short codes meet by chance, as those of states and of countries do, so more of them must match."""
    length = column.profile.max_length or 0
    if length >= 16 and key.is_id and key.standing >= Standing.LEADING:
        return True
    if length > 3 and overlap.found >= 10:
        return overlap.value_share >= LEAST_SHARE if key.is_id else overlap.value_share >= _MOST
    is_whole = overlap.value_share >= 0.9
    return is_whole and overlap.found >= 3 and (length > 1 or overlap.coverage >= _MOST)
