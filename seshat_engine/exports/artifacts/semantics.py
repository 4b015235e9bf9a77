"""Renders the Semantics section of `source-profile.md`: how the columns relate to one another."""

from seshat_engine.exports.artifacts.facts import ArtifactFacts
from seshat_engine.markup import markdown as md
from seshat_engine.plurals import counted
from seshat_engine.profile.model import Profile

_MOST_DEPENDENCIES = 25


def sections(facts: ArtifactFacts) -> list[str]:
    profile = facts.profile
    parts = {
        "Rows per identifier": _entities(profile),
        "Codes, labels and hierarchies": _labels(profile),
        "Dependencies": _dependencies(profile),
        "Arithmetic between columns": _identities(profile) or "No column follows from others by arithmetic.",
        "Returns": _returns(profile) or "No column was found that marks a return.",
        "Dates": _dates(profile),
        "Personal data": _personal(facts) or "No column was proposed or marked as personal.",
        "Differences between files": md.bullets(
            f"{md.code(found.part)}, {md.code(found.column)}: {md.text(found.message)}"
            for found in profile.part_differences
        ),
    }
    return [md.section(title, body, level=3) for title, body in parts.items()]


def _entities(profile: Profile) -> str:
    return md.table(
        ("Identifier", "Values", "Rows each, on average", "At most"),
        (
            [md.code(e.column), md.number(e.count), f"{e.mean_rows:,.2f}", md.number(e.max_rows)]
            for e in profile.entities
        ),
    )


def _labels(profile: Profile) -> str:
    pairs = [
        f"{md.code(pair.code)} is labelled by {md.code(pair.label)}: {pair.one_to_one_codes:,} of "
        f"{counted(pair.codes, 'code')} pair one to one."
        for pair in profile.code_labels
    ]
    hierarchies = [
        f"{md.codes(found.levels, ' rolls up to ')}; values with several parents: "
        f"{found.children_with_several_parents:,}."
        for found in profile.hierarchies
    ]
    copies = [
        f"{md.code(copy.column)} equals {md.code(copy.copy_of)} on {counted(copy.same_rows, 'row')}."
        for copy in profile.near_copies
    ]
    return md.bullets([*pairs, *hierarchies, *copies])


def _dependencies(profile: Profile) -> str:
    # Violated dependencies first, since those split a dimension's member in two.
    found = sorted(
        (d for d in profile.dependencies if d.notable), key=lambda dependency: not dependency.violating_values
    )
    table = md.table(
        ("Each value of", "Has one", "Values tested", "Values with several"),
        (
            [md.code(d.determinant), md.code(d.dependent), md.number(d.values_tested), md.number(d.violating_values)]
            for d in found[:_MOST_DEPENDENCIES]
        ),
    )
    more = len(found) - _MOST_DEPENDENCIES
    return table + (f"\n\nThe other {more:,} are in [bundle.json](bundle.json)." if more > 0 else "")


def _identities(profile: Profile) -> str:
    return md.table(
        ("Identity", "Rows tested", "Rows where it holds"),
        ([md.code(i.formula), md.number(i.rows_tested), md.number(i.rows_holding)] for i in profile.identities),
    )


def _returns(profile: Profile) -> str:
    lines = []
    for found in profile.returns_candidates:
        line = f"{md.code(found.column)} may mark returns, on {counted(found.rows, 'row')}."
        if found.sign_column:
            line += (
                f" {md.code(found.sign_column)} is negative on {found.rows - found.marked_not_negative:,} of them"
                f" and on {counted(found.negative_not_marked, 'other row')}."
            )
        lines.append(line)
    return md.bullets(lines)


def _dates(profile: Profile) -> str:
    return md.bullets(
        f"{md.code(found.column)} runs from {found.earliest} to {found.latest}"
        + ("; its last month is partial." if found.last_month_is_partial else ".")
        for found in profile.freshness
    )


def _personal(facts: ArtifactFacts) -> str:
    marked = {column.source_name for column in facts.map.columns if column.pii}
    return md.table(
        ("Column", "Proposed as", "Why", "The map marks it personal"),
        (
            [md.code(column.name), column.pii, md.text(column.pii_reason), "yes" if column.name in marked else "no"]
            for column in facts.profile.columns
            if column.pii != "none" or column.name in marked
        ),
    )
