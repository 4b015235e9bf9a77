"""The forms of step 5 that add, change and remove a lookup."""

from collections.abc import Mapping
from functools import cached_property
from itertools import zip_longest

from django import forms

from apps.chain.pages.steps.base_forms import RuleForm, StepForm
from apps.chain.pages.steps.fields import column_field, text_field
from apps.core.forms import Select, Ticks
from apps.mapping.draft import Draft
from apps.sources.models import Table
from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import AsOf, DerivedColumn, SourceMap, TableLookup
from seshat_engine.maps.naming import bare, entity_of, snake_case
from seshat_engine.maps.steps import derive, lookups
from seshat_engine.maps.types import SilverType, is_day_type, is_number_type
from seshat_engine.profile.model import Profile

NEW = "table:"  # starts the `about` of a lookup that is being added


class LookupForm(RuleForm):
    """Changes the lookup that `about` names, or adds one of the table that it names."""

    action = "lookup"

    @cached_property
    def now(self) -> TableLookup | None:
        return self.source_map.lookup_named(self.about)

    @property
    def table_id(self) -> str:
        return self.now.table if self.now else self.about.removeprefix(NEW)

    @cached_property
    def their_map(self) -> SourceMap | None:
        """None if there is no such table, as far as this person may know."""
        table = Table.objects.open_to(self.viewer).filter(pk=self.table_id).first()
        draft = Draft.of(table) if table else None
        return draft.source_map if draft else None

    @cached_property
    def their_types(self) -> dict[str, SilverType]:
        return lookups.silver_types(self.their_map) if self.their_map else {}

    @cached_property
    def taken(self) -> dict[str, DerivedColumn]:
        return {one.take or "": one for one in self.source_map.taken_through(self.about)}

    def more_fields(self) -> Mapping[str, forms.Field]:
        start, ours = self.now or self._likely_lookup(), self._own_columns()
        fields = {"id": text_field("Name of the lookup", start.id, required=True)}
        pairs = list(start.match.items())
        for place, (our, their) in zip_longest(range(max(len(pairs), 1) + 1), pairs, fillvalue=(None, None)):
            fields[f"ours_{place}"] = column_field(ours, "This column", required=False, initial=our)
            fields[f"theirs_{place}"] = column_field(self.their_types, "Equals their", required=False, initial=their)
        return fields | self._as_of_fields(start.as_of) | self._taking_fields(start)

    @property
    def pairs(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        places = [name.removeprefix("ours_") for name in self.fields if name.startswith("ours_")]
        return [(self[f"ours_{place}"], self[f"theirs_{place}"]) for place in places]

    @property
    def name_fields(self) -> list[forms.BoundField]:
        return [self[f"name_{place}"] for place in range(len(self.taken))]

    def entry_in(self, edited: SourceMap) -> TableLookup:
        return lookups.get_lookup(edited, self.cleaned_data["id"])

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        if (their_map := self.their_map) is None:
            raise InputError(f"There is no table {self.table_id} with a map yet. Add it first, or remove the lookup.")
        lookup, chosen = self._lookup(), self.cleaned_data["take"]
        edited = lookups.add_lookup(profile, source_map, lookup, replacing=self.now.id if self.now else "")
        for dimension in lookups.shared_through(edited, lookup.id):
            if bare(dimension.name) not in self.cleaned_data["share"]:
                edited = lookups.stop_sharing(profile, edited, dimension.name)
        for place, (theirs, derived) in enumerate(self.taken.items()):
            if theirs not in chosen:
                edited = derive.remove_derived(profile, edited, derived.name)
            else:
                edited = lookups.rename_taken(profile, edited, derived.name, self.cleaned_data[f"name_{place}"])
        edited = lookups.take_columns(profile, edited, lookup.id, their_map, dict.fromkeys(chosen, ""))
        for name in self.cleaned_data["share"] if {"take", "share"} & set(self.changed_data) else ():
            edited = lookups.share_dimension(profile, edited, lookup.id, their_map, name)
        self._require_no_circle(edited)
        return edited

    def summary(self) -> str:
        return f"Changed the lookup {self.about}." if self.now else f"Added a lookup of {self.table_id}."

    def _own_columns(self) -> list[str]:
        """A lookup cannot match what it takes itself."""
        own = rules.built_on(self.source_map, [one.name for one in self.taken.values()])
        return [name for name in self.column_names(kept_only=True) if name not in own]

    def _likely_lookup(self) -> TableLookup:
        """Their key against our columns of the same names. A date in their key that we lack suggests `as_of`."""
        ours = {one.silver_name: one.name_in_rules for one in self.source_map.silver_columns}
        ours = {snake_case(name): name for name in ours.values()} | ours
        key = self.their_map.meta.primary_key if self.their_map else []
        match = {ours[name]: name for name in key if name in ours}
        dates = [
            name for name in key if name not in ours and name in self.their_types and self.their_types[name].has_day
        ]
        day = next(iter(self.source_map.date_columns), None)
        as_of = AsOf(column=day.name_in_rules, valid_from=dates[0]) if day and dates else None
        wanted = entity_of(key[0]) if len(key) == 1 and key[0] not in (entity_of(key[0]), "id") else self.table_id
        return TableLookup(id=lookups.free_id(self.source_map, wanted), table=self.table_id, match=match, as_of=as_of)

    def _as_of_fields(self, as_of: AsOf | None) -> dict[str, forms.Field]:
        ordered = self.column_names(suits=lambda kind: is_day_type(kind) or is_number_type(kind))
        ours = [name for name in self._own_columns() if name in ordered]
        theirs = [name for name, kind in self.their_types.items() if kind.has_day or kind.is_number]
        now = (as_of.column, as_of.valid_from) if as_of else (None, None)
        return {
            "as_of": column_field(ours, "As of this column", required=False, initial=now[0]),
            "valid_from": column_field(theirs, "Their row holds from", required=False, initial=now[1]),
        }

    def _taking_fields(self, start: TableLookup) -> dict[str, forms.Field]:
        offered = {name: f"{name} ({kind})" for name, kind in self.their_types.items()}
        offered |= {name: f"{name} (no longer there)" for name in self.taken if name not in offered}
        shared = [bare(one.name) for one in lookups.shared_through(self.source_map, self.about)]
        theirs = self.their_map.gold_star.dimensions if self.their_map and self.source_map.gold_star.fact else []
        dimensions = dict.fromkeys([*(bare(one.name) for one in theirs if not one.lookup), *shared])
        return {
            "take": _ticks("Columns to take", offered, list(self.taken)),
            **{
                f"name_{place}": text_field(f"Name here for {theirs}", derived.name, required=True)
                for place, (theirs, derived) in enumerate(self.taken.items())
            },
            "share": _ticks("Dimensions to share", {name: name for name in dimensions}, shared),
            "unmatched": forms.ChoiceField(
                label="Unmatched rows",
                choices=[(key, words.capitalize().replace("null", "NULL")) for key, words in rules.UNMATCHED.items()],
                initial=start.unmatched,
                help_text="Keeping or dropping them raises a question for the data owner.",
                widget=Select,
            ),
        }

    def _lookup(self) -> TableLookup:
        given = self.cleaned_data
        pairs = [(given[ours.name], given[theirs.name]) for ours, theirs in self.pairs]
        if any(bool(ours) != bool(theirs) for ours, theirs in [*pairs, (given["as_of"], given["valid_from"])]):
            raise InputError("Choose both columns of a pair, or neither.")
        match = {ours: theirs for ours, theirs in pairs if ours}
        if len(match) < sum(bool(ours) for ours, _ in pairs):
            raise InputError("A column is matched twice. Use each once.")
        if not match and not given["as_of"]:
            raise InputError(f"Choose a column of this table, and the column of {self.table_id} that it equals.")
        as_of = AsOf(column=given["as_of"], valid_from=given["valid_from"]) if given["as_of"] else None
        start = self.now or TableLookup(id="", table=self.table_id)
        changes = {"id": given["id"], "match": match, "as_of": as_of, "unmatched": given["unmatched"]}
        return start.model_copy(update=changes)

    def _require_no_circle(self, edited: SourceMap) -> None:
        """It would stop the other table's dry run as well. Any other fault is saved, and shown as a blocker."""
        if not self.now and self.state.table.pk in self.state.reached_by(edited):
            raise InputError(
                f"{self.table_id} already looks up this table, directly or not, so the tables would need each other. "
                "Remove that lookup first."
            )


class RemoveLookup(StepForm):
    action = "remove_lookup"
    closes_on_save = True

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return lookups.remove_lookup(profile, source_map, self.about)

    def summary(self) -> str:
        return f"Removed the lookup {self.about}."


def _ticks(label: str, offered: Mapping[str, str], initial: list[str]) -> forms.Field:
    return forms.MultipleChoiceField(
        label=label, choices=list(offered.items()), initial=initial, required=False, widget=Ticks({"class": "ticks"})
    )
