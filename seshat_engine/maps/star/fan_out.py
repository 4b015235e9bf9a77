"""Members of a dimension that have more than one value of an attribute."""

from dataclasses import dataclass

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.plurals import counted
from seshat_engine.profile.model import Profile

REMEDIES = {
    "composite": "Make it part of the dimension's key",
    "latest": "Keep each member's latest value",
    "commonest": "Keep each member's commonest value",
    "on_fact": "Carry it on the fact",
}


@dataclass(frozen=True)
class FanOut:
    dimension: str
    key: str  # a source name, as is `column`
    column: str
    members: int
    remedy: str | None  # the one of REMEDIES in force

    @property
    def fact(self) -> str:
        return f"{self.key} has more than one {self.column} for {counted(self.members, 'value')}."


def lossless_remedies(source_map: SourceMap) -> dict[str, str]:
    """By silver name, the columns that keep all their values wherever their rows disagree, and how."""
    star = source_map.gold_star
    on_fact = dict.fromkeys(star.degenerate_dimensions if star.dimensions else (), "on_fact")
    return on_fact | {name: "composite" for one in star.dimensions for name in one.natural_key}


def fan_outs(profile: Profile, source_map: SourceMap) -> list[FanOut]:
    """Finds each fan-out inside a dimension, and each label kept on the fact because it varies for one id."""
    sources = {column.rename_to: column.source_name for column in source_map.kept}
    broken = {(d.determinant, d.dependent): d.violating_values for d in profile.dependencies if d.violating_values}
    on_fact = {sources.get(name): name for name in source_map.gold_star.degenerate_dimensions}
    labels: dict[str, list[str]] = {}
    for pair in profile.code_labels:
        if pair.label in on_fact:
            labels.setdefault(pair.code, []).append(on_fact[pair.label])
    found = []
    for dimension in source_map.gold_star.dimensions:
        key = sources.get(next(iter(dimension.attributes), ""), "")
        remedies: dict[str, str | None] = {
            name: "composite" if name in dimension.natural_key else dimension.fan_out for name in dimension.attributes
        }
        remedies |= dict.fromkeys(labels.get(key, ()), "on_fact")
        found += [
            FanOut(bare(dimension.name), key, sources[name], members, remedy)
            for name, remedy in remedies.items()
            if (members := broken.get((key, sources.get(name, ""))))
        ]
    return found
