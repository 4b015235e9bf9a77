"""What an analyst should look at first. An issue holds counts and column names, never a value from a row."""

from collections.abc import Iterator, Sequence
from typing import Literal

from seshat_engine.plurals import counted
from seshat_engine.profile.doubts import DOUBTS
from seshat_engine.profile.model import SENSITIVE, ColumnProfile, Profile
from seshat_engine.profile.query import RowsKind, RowsQuery
from seshat_engine.record import Record

# high: totals or the grain are at stake. medium: needs a decision. low: worth knowing.
Severity = Literal["high", "medium", "low"]

_ORDER: tuple[Severity, ...] = ("high", "medium", "low")
_MUCH_MISSING = 0.05
_ABSENCE_MATTERS = frozenset({"money", "quantity", "date"})


class Issue(Record):
    code: str
    severity: Severity
    title: str  # the measured fact
    advice: str  # why it matters, or what to do
    columns: list[str] = []
    rows: int = 0  # how many are affected, which orders issues of one severity
    query: RowsQuery | None = None


def top_issues(profile: Profile) -> list[Issue]:
    """Every issue, the most pressing first."""
    if not profile.row_count:
        return []
    found = [*_grain_issues(profile), *_amount_issues(profile), *_relation_issues(profile), *_source_issues(profile)]
    for column in profile.columns:
        found += [*_type_issues(profile, column), *_blank_issues(profile, column), *_text_issues(profile, column)]
    return sorted(found, key=lambda issue: (_ORDER.index(issue.severity), issue.code != "repeated_amount", -issue.rows))


def query_for(profile: Profile, kind: RowsKind, *columns: str, rank: int | None = None) -> RowsQuery:
    return RowsQuery(kind=kind, columns=[profile.positions[name] for name in columns], rank=rank)


def _issue(
    profile: Profile,
    code: str,
    severity: Severity,
    title: str,
    advice: str,
    columns: Sequence[str] = (),
    rows: int = 0,
    behind: RowsKind | None = None,
    rank: int | None = None,
) -> Issue:
    query = query_for(profile, behind, *columns, rank=rank) if behind else None
    return Issue(
        code=code, severity=severity, title=title, advice=advice, columns=list(columns), rows=rows, query=query
    )


def _grain_issues(profile: Profile) -> Iterator[Issue]:
    total = profile.row_count or 0
    if copies := profile.duplicate_rows:
        title = f"An earlier row is repeated exactly in {counted(copies)}"
        advice = "They may be double loads or real repeat sales. Totals depend on which."
        yield _issue(profile, "duplicate_rows", "high", title, advice, rows=copies, behind="duplicates")
    if profile.alike_rows > (profile.duplicate_rows or 0):
        ignored = _listed(profile.bookkeeping_columns)
        title = f"An earlier row is repeated in all but {ignored} in {counted(profile.alike_rows)}"
        advice = "They may be double loads or real repeat sales. Totals depend on which."
        yield _issue(profile, "alike_rows", "high", title, advice, rows=profile.alike_rows, behind="alike")
    for name in profile.row_counters:
        advice = "It cannot show a double load, so make the key of other columns."
        yield _issue(profile, "row_counter", "low", f"{name} only counts the rows", advice, [name])
    keys = profile.business_keys
    if (proof := profile.pk) and not proof.is_unique_after_trim:
        title = f"{' + '.join(proof.columns)} is not a key{' once it is trimmed' if proof.is_unique else ''}"
        behind: RowsKind = "key_missing" if proof.null_pk else "key_repeats"
        yield _issue(profile, "key_broken", "high", title, "Add a column or filter rows.", proof.columns, total, behind)
    if not keys:
        title = f"No key of up to three columns was found{' but the row counter' if profile.keys else ''}"
        advice = "Settle what one row stands for before anything else."
        yield _issue(profile, "no_key", "high", title, advice, rows=total)
    elif profile.is_accidental(keys[0]):
        title = f"The best key, {' + '.join(keys[0])}, includes an amount"
        advice = "It is probably unique by accident, and the next load may break it."
        yield _issue(profile, "accidental_key", "medium", title, advice, keys[0], total)
    for near in profile.near_keys[:1]:
        severity: Severity = "low" if keys else "high"
        faults = [counted(near.surplus_rows, "repeat")] if near.surplus_rows else []
        faults += [f"{counted(near.missing)} with a blank"] if near.missing else []
        title = f"{' + '.join(near.columns)} would be a key but for {' and '.join(faults)}"
        behind = "key_repeats" if near.surplus_rows else "key_missing"
        advice = "Look at those rows before you choose the grain."
        yield _issue(profile, "near_key", severity, title, advice, near.columns, near.surplus_rows, behind)


def _amount_issues(profile: Profile) -> Iterator[Issue]:
    for found in profile.repeated_amounts or ():
        if found.notable:
            yield Issue(
                code="repeated_amount",
                severity="high",
                title=f"{found.column} repeats on the rows of each {found.entity}",
                advice=f"Do not sum it. {found.totals}",
                columns=[found.column, *found.per],
                rows=found.rows,
                query=query_for(profile, "key_repeats", *found.per),
            )


def _relation_issues(profile: Profile) -> Iterator[Issue]:
    copies = {one.column for one in profile.near_copies}
    labels = {(one.code, one.label) for one in profile.code_labels}
    steps = {(one.levels[n], one.levels[n + 1]) for one in profile.hierarchies for n in range(len(one.levels) - 1)}
    for link in profile.dependencies:
        pair = link.determinant, link.dependent
        if link.violating_values and pair in labels | steps and link.determinant not in copies:
            title = f"{pair[0]} has {counted(link.violating_values, 'value')} with more than one {pair[1]}"
            code = "fan_out" if pair in labels else "several_parents"
            advice = "A dimension built on it would multiply rows, unless one is chosen or the levels stay flat."
            severity: Severity = "high" if pair in labels else "medium"
            yield _issue(profile, code, severity, title, advice, pair, link.rows_to_change, "dependency")
    for identity in profile.identities:
        if broken := identity.rows_tested - identity.rows_holding:
            title = f"{identity.formula} fails in {broken:,} of {counted(identity.rows_tested)}"
            advice = "Find out which amount is right before it is summed."
            rank = [one for one in profile.identities if one.columns == identity.columns].index(identity) or None
            yield _issue(profile, "identity_broken", "high", title, advice, identity.columns, broken, "identity", rank)
    for mark in profile.returns_candidates:
        advice = "The sign alone does not say what is a return. Choose the column that does."
        if rows := mark.negative_not_marked:
            title = f"{mark.sign_column} is negative in {counted(rows)} that {mark.column} does not mark as a return"
            yield _issue(
                profile, "returns_disagree", "medium", title, advice, [mark.column], rows, "negative_not_marked"
            )
        if rows := mark.marked_not_negative:
            title = f"{mark.column} marks a return in {counted(rows)} where {mark.sign_column} is not negative"
            yield _issue(
                profile, "returns_disagree", "medium", title, advice, [mark.column], rows, "marked_not_negative"
            )
    for copy in profile.near_copies:
        differing, pair = copy.rows_compared - copy.same_rows, (copy.column, copy.copy_of)
        title = f"{copy.column} is a copy of {copy.copy_of}" + (f" but for {counted(differing)}" if differing else "")
        behind: RowsKind | None = "near_copy" if differing else None
        yield _issue(profile, "near_copy", "low", title, "One of the two can be dropped.", pair, differing, behind)


def _source_issues(profile: Profile) -> Iterator[Issue]:
    total = profile.row_count or 0
    if personal := [column.name for column in profile.columns if column.pii in SENSITIVE]:
        title = f"{counted(len(personal), 'column')} may identify people: {_listed(personal)}"
        advice = "Such values stay masked. Drop them, or ask governance."
        yield _issue(profile, "personal_data", "medium", title, advice, personal, total)
    if unreadable := [column.name for column in profile.columns if not column.readable]:
        title = f"{counted(len(unreadable), 'column')} cannot be read: {_listed(unreadable)}"
        yield _issue(profile, "unreadable", "medium", title, "Ask for access, or drop them.", unreadable, total)
    if rows := profile.rows_set_aside:
        title, advice = f"{counted(rows)} of the file had to be set aside", "No count or total here includes them."
        yield _issue(profile, "rows_set_aside", "high", title, advice, rows=rows)
    for difference in profile.part_differences:
        title = f"{difference.column} differs in {difference.part}"
        yield _issue(profile, "part_difference", "medium", title, difference.message, [difference.column])
    for far in profile.far_dates:
        if rows := far.stray_rows:
            title = f"{far.column} is years away from its other dates in {counted(rows)}"
            advice = f"They may stand for no date. A calendar on it would have {counted(far.days, 'day')}."
            yield _issue(profile, "far_dates", "medium", title, advice, [far.column], rows, "far_dates")
    for fresh in profile.freshness[:1]:
        if fresh.last_month_is_partial:
            title, advice = f"{fresh.column} ends before its last month does", "That month's totals will look low."
            yield _issue(profile, "partial_period", "low", title, advice, [fresh.column])


def _type_issues(profile: Profile, column: ColumnProfile) -> Iterator[Issue]:
    name, is_date = column.name, column.role == "date"
    if column.doubt:
        doubt = DOUBTS[column.doubt]
        yield _issue(profile, "ambiguous", "high", f"{name} {doubt.fact}", doubt.risk, [name], profile.row_count or 0)
    elif column.ambiguous:
        title = f"The {'dates' if is_date else 'numbers'} in {name} can be read in more than one way"
        advice = f"Ask the data's owner {'which part is the day' if is_date else 'which mark is the decimal point'}."
        yield _issue(profile, "ambiguous", "high", title, advice, [name], profile.row_count or 0)
    if rows := column.misfit_rows:
        title = f"{name} is not a valid {'date or time' if is_date else 'number'} in {counted(rows)}"
        advice = column.type_note or "It stays text until those values are filtered out or turned into NULL."
        yield _issue(profile, "misfits", "high", title, advice, [name], rows, "misfits")
    elif column.type_note:
        fault = {"date": "cannot be read as dates", "identifier": "has lost digits"}.get(column.role)
        title = f"{name} {fault or 'cannot be read as numbers'}"
        yield _issue(profile, "unread_type", "high", title, column.type_note, [name], profile.row_count or 0)
    if rows := column.outlier_rows:
        title = f"{name} is far outside its usual range in {counted(rows)}"
        yield _issue(profile, "outliers", "low", title, "They may be real, or typing errors.", [name], rows, "outliers")


def _blank_issues(profile: Profile, column: ColumnProfile) -> Iterator[Issue]:
    name, total, blank = column.name, profile.row_count or 0, column.blank_count or 0
    if blank == total:
        yield _issue(profile, "empty_column", "low", f"{name} is empty", "It can be dropped.", [name])
    elif blank and (blank >= _MUCH_MISSING * total or column.role in _ABSENCE_MATTERS):
        title = f"{name} is blank in {blank:,} of {counted(total)}"
        severity: Severity = "medium" if column.role in _ABSENCE_MATTERS else "low"
        yield _issue(profile, "missing", severity, title, "Decide what a blank means.", [name], blank, "blank")
    elif not blank and column.distinct_values == 1 and total > 1:
        yield _issue(profile, "constant", "low", f"{name} has only one value", "It can be dropped.", [name])
    if rows := sum(column.placeholders.values()):
        title = f"{name} holds a placeholder in {counted(rows)}"
        advice = "A text that stands for no value counts as one until it is turned into NULL."
        yield _issue(profile, "placeholders", "medium", title, advice, [name], rows, "placeholder")


def _text_issues(profile: Profile, column: ColumnProfile) -> Iterator[Issue]:
    faults: list[tuple[RowsKind, int, Severity, str, str]] = [
        ("mojibake", column.mojibake_rows, "medium", "garbled letters", "It was once read in the wrong encoding."),
        ("case_variants", column.case_variant_rows, "medium", "a rarer letter case", "Reports would split a value."),
        ("whitespace", column.hidden_whitespace_rows, "low", "hidden whitespace", "Cleaning trims only the ends."),
    ]
    for kind, rows, severity, fault, advice in faults:
        if rows:
            title = f"{column.name} has {fault} in {counted(rows)}"
            yield _issue(profile, kind, severity, title, advice, [column.name], rows, kind)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")
