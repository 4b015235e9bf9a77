"""What a planned rule reads, told apart by whether the values show in its result or only find a row."""

from typing import NamedTuple

from seshat_engine.maps import rules

OtherField = tuple[str, str]  # a table's id and a silver name


class RuleInputs(NamedTuple):
    sources: set[str]
    taken: set[OtherField]
    matched: set[str]  # the source columns that a lookup matches on
    matched_with: set[OtherField]


def inputs_of(rule: rules.PlannedRule) -> RuleInputs:
    matches = [part for part in rules.parts_of(rule) if isinstance(part, rules.Match)]
    if not matches:
        return RuleInputs(rule.sources, set(), set(), set())
    in_matches = list(rules.parts_of(matches))
    found = RuleInputs(
        sources=set(),
        taken={(rule.match.table, rule.column)} if isinstance(rule, rules.Taken) else set(),
        matched={name for part in in_matches if isinstance(part, rules.Text) for name in part.sources},
        matched_with={(match.table, name) for match in matches for name in match.their_key}
        | {(part.match.table, part.column) for part in in_matches if isinstance(part, rules.Taken)},
    )
    for child in () if isinstance(rule, rules.Match) else map(inputs_of, rule.children):
        found.sources.update(child.sources)
        found.taken.update(child.taken)
    return found
