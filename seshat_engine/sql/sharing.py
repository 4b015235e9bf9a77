"""Whether maps that share a dimension or a calendar still fit together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from seshat_engine.maps.document import SourceMap, bare_name
from seshat_engine.sql.blueprint import BuildOptions


@dataclass(frozen=True)
class StarPlan:
    """An approved map, with its answers at the checkpoint."""

    source_map: SourceMap
    options: BuildOptions

    @cached_property
    def shapes(self) -> dict[str, object]:
        """For each gold table, what two maps must agree on to share it."""
        star = self.source_map.gold_star
        forms = {one.rename_to: (one.silver_type, one.transform) for one in self.source_map.kept}
        forms |= {one.name: (one.type or "text", None) for one in self.source_map.derived_columns}
        shapes: dict[str, object] = {star.fact.name: None} if star.fact else {}
        for one in star.dimensions:
            key = list(dict.fromkeys([*one.attributes[:1], *one.natural_key]))
            shapes[one.name] = one.surrogate_key, [(name, forms.get(name)) for name in key]
        if calendar := star.date_dimension:
            shapes[calendar.name] = calendar.surrogate_key, (calendar.model_extra or {}).get("attributes")
        return {f"gold.{bare_name(table)}": shape for table, shape in shapes.items()}

    @cached_property
    def needs(self) -> set[str]:
        """The tables that the checkpoint left to another map."""
        return {f"gold.{name}" for name in self.options.shared} - self.looks_up

    @cached_property
    def looks_up(self) -> set[str]:
        """The dimensions that a lookup leaves to their owners. The gate sees to it that those still fit."""
        return {f"gold.{bare_name(one.name)}" for one in self.source_map.gold_star.dimensions if one.lookup}

    @cached_property
    def builds(self) -> set[str]:
        return set() if self.options.collision == "alongside" else self.shapes.keys() - self.needs - self.looks_up

    def provides(self, label: str, other: "StarPlan") -> bool:
        return label in self.builds and self.shapes[label] == other.shapes[label]


def why_cannot_share(own: StarPlan, others: Mapping[str, StarPlan]) -> str:
    """Another map must build each shared table with the same keys, and be able to run before this one."""
    for label in sorted(own.needs):
        builders = {table_id: one for table_id, one in others.items() if one.provides(label, own)}
        if not builders:
            return f"No other approved map builds {label} with the keys that this one has, so it cannot be shared."
        for table_id, builder in builders.items():
            if needed := own.builds & (builder.needs | builder.looks_up):
                return (
                    f"{table_id} builds {label}, but needs {min(needed)} from this map, so neither could be "
                    "deployed first. Let one of the two build both."
                )
    return ""


def why_sharer_would_break(sharer_id: str, label: str, plans: Mapping[str, StarPlan]) -> str:
    """For the map that used to build `label`. Its fact would find no members, and nothing would stop."""
    if any(one.provides(label, plans[sharer_id]) for one in plans.values()):
        return ""
    return (
        f"{sharer_id} shares {label}, which this map no longer builds with the same keys. Have the map of "
        f"{sharer_id} approved with the same change, or answer its checkpoint again."
    )
