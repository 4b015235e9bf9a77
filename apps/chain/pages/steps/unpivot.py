"""The unpivot's card in step 1: its offer, its form with a preview, and what a later file changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.steps.base_forms import StepForm, summary_line
from apps.chain.pages.steps.fields import NamesField, text_field, token
from apps.profiling.unpivoted import profile_under
from apps.workflow.state import TableState, state_of
from seshat_engine.dryrun.cache import temporary_cache
from seshat_engine.dryrun.unpivoted import UnpivotedRows
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.document import SourceMap, Unpivot
from seshat_engine.maps.outcome import UnpivotEffect
from seshat_engine.maps.steps import keep
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.maps.steps.unpivot import leave_as_columns, set_unpivot, undecided_columns
from seshat_engine.maps.unpivot import offers
from seshat_engine.maps.unpivot.checks import name_faults
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 4


@dataclass(frozen=True)
class UnpivotPreview:
    cautions: list[str]
    effect: UnpivotEffect | None = None
    header: tuple[str, ...] = ()
    rows: tuple[list[tuple[str | None, bool]], ...] = ()  # each cell's text, and whether it is masked


class _UnpivotEdit(StepForm):
    closes_on_save = True
    restores_after_edit = False

    @property
    def unpivot(self) -> Unpivot | None:
        return None

    @property
    def method(self) -> DecisionMethod:
        return DecisionMethod.CHOSEN

    def concerns(self, subject: DecisionSubject) -> bool:
        return (subject.step, subject.name) == (self.step, "")

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        unpivot = self.unpivot
        made = profile_under(self.state.draft.run, unpivot).counts
        edited = set_unpivot(made, source_map, unpivot, taken_names=self.taken_names)
        notes = []
        if (source_map.unpivot is None) != (unpivot is None):
            notes.append("A row means something else now, so the key and the star were proposed afresh.")
        if gone := join_names(name for name in _rule_names(source_map) if name not in _rule_names(edited)):
            notes.append(f"Left out with the columns that they read: {gone}. Undo brings them back.")
        self.notice = " ".join(notes)
        return edited


class RemoveUnpivot(_UnpivotEdit):
    action = "remove_unpivot"

    def summary(self) -> str:
        return "Removed the unpivot."


class UnpivotForm(_UnpivotEdit):
    action = "unpivot"

    def more_fields(self) -> Mapping[str, forms.Field]:
        start = self.start
        return {
            "columns": NamesField(label="Columns"),
            "name_to": text_field("Column for the headers", start.name_to, required=True),
            "value_to": text_field("Column for the cells", start.value_to, required=True),
        }

    @cached_property
    def start(self) -> Unpivot:
        """What the form opens with."""
        if self.source_map.unpivot:
            return self.source_map.unpivot
        offer = offers.offer(self._landed)
        return offer.unpivot if offer else Unpivot(columns=[], name_to="Header", value_to="Value")

    @property
    def unpivot(self) -> Unpivot:
        if not self.is_bound:
            return self.start
        ticked, names = set(self.cleaned_data.get("columns", ())), self.cleaned_data
        # The earlier order stays, so that saving the same choice changes nothing.
        ordered = dict.fromkeys([*self.start.columns, *self._landed.by_name])
        columns = [name for name in ordered if name in ticked]
        return Unpivot(columns=columns, name_to=names.get("name_to", ""), value_to=names.get("value_to", ""))

    @property
    def candidates(self) -> list[tuple[str, str, bool]]:
        ticked = set(self.unpivot.columns)
        return [(one.name, token(one.name), one.name in ticked) for one in self._landed.columns if one.readable]

    def clean(self) -> None:
        if self.errors:
            return
        known = {*self._landed.by_name, *self.start.columns}
        if unknown := join_names(name for name in self.cleaned_data["columns"] if name not in known):
            raise forms.ValidationError(f"The source has no column {unknown}. Reload the page, and choose again.")
        if faults := [fault.message for fault in name_faults(self.unpivot, self._landed.by_name)]:
            raise forms.ValidationError(faults)

    def summary(self) -> str:
        return summary_line("Unpivoted", self.unpivot.columns)

    @cached_property
    def preview(self) -> UnpivotPreview:
        unpivot, snapshot, masked = self.unpivot, self.state.draft.run.snapshot, self.masked
        if not unpivot.columns:
            return UnpivotPreview(["Tick the columns whose headers are values, such as months or sizes."])
        if faults := [fault.message for fault in name_faults(unpivot, self._landed.by_name)]:
            return UnpivotPreview(faults)
        if snapshot is None or snapshot.is_gone:
            return UnpivotPreview(["The table has no rows to show."])
        with temporary_cache():
            made = UnpivotedRows(snapshot.open(), unpivot)
        names = tuple(dict.fromkeys([*list(made.positions)[:_PREVIEW_COLUMNS], *unpivot.makes]))
        hidden = masked if masked.isdisjoint(unpivot.columns) else masked | {unpivot.value_to}
        found = made.rows(range(min(made.row_count, _PREVIEW_ROWS)), [made.positions[name] for name in names])
        rows = tuple(
            [(None, True) if name in hidden else (cell, False) for name, cell in zip(names, row, strict=True)]
            for row in found
        )
        return UnpivotPreview(offers.cautions(self._landed, unpivot, masked), made.effect, names, rows)

    @cached_property
    def _landed(self) -> Profile:
        return self.state.draft.run.counts.with_values({}, self.masked)


class LeaveAsColumns(StepForm):
    action = "leave_as_columns"

    def more_fields(self) -> Mapping[str, forms.Field]:
        return {"columns": NamesField()}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return leave_as_columns(profile, source_map, self.columns)

    def summary(self) -> str:
        return summary_line("Did not unpivot", self.columns)


class SourceChange(NamedTuple):
    """Columns that arrived or left, and the list that the unpivot would have if it followed."""

    names: str
    tokens: str
    listed: str


@dataclass(frozen=True)
class UnpivotCard:
    state: TableState

    @property
    def unpivot(self) -> Unpivot | None:
        return self.state.draft.source_map.unpivot

    @cached_property
    def offer(self) -> offers.UnpivotOffer | None:
        return offers.offer(self._landed)

    @property
    def cautions(self) -> list[str]:
        unpivot = self.unpivot or (self.offer and self.offer.unpivot)
        if not unpivot:
            return []
        dropped = [column.source_name for column in self.state.draft.source_map.columns if not column.is_kept]
        return offers.cautions(self._landed, unpivot, self.state.masked, settled=[*dropped, *self._new])

    @property
    def listed(self) -> str:
        return _tokens(self.unpivot.columns if self.unpivot else [])

    @cached_property
    def alike(self) -> SourceChange | None:
        """The new columns whose headers continue the series. Following them also lets go of those that left."""
        names = [name for name in self._new if self.unpivot and offers.is_alike(name, self.unpivot)]
        return self._change(names, [*self._present, *names])

    @property
    def others(self) -> SourceChange | None:
        names = [name for name in self._new if self.unpivot and not offers.is_alike(name, self.unpivot)]
        return self._change(names, [*self._present, *names])

    @property
    def absent(self) -> SourceChange | None:
        listed = self.unpivot.columns if self.unpivot else []
        return self._change([name for name in listed if name not in self._landed.by_name], self._present)

    def _change(self, names: list[str], listed: list[str]) -> SourceChange | None:
        return SourceChange(join_names(names), _tokens(names), _tokens(listed)) if names else None

    @property
    def _present(self) -> list[str]:
        return [name for name in (self.unpivot.columns if self.unpivot else ()) if name in self._landed.by_name]

    @cached_property
    def _new(self) -> list[str]:
        draft = self.state.draft
        return undecided_columns(draft.counts, draft.source_map) if self.state.is_unpivoted else []

    @cached_property
    def _landed(self) -> Profile:
        return self.state.draft.run.counts.with_values({}, self.state.masked) if self.unpivot else self.state.counts


@require_POST
def preview(request: Request, table_id: str) -> HttpResponse:
    """Shows what the form would make, and saves nothing. It is a POST because the list of columns can be long."""
    request.user.require(Role.ANALYST, to="change a map")
    form = UnpivotForm(state_of(table_id), keep.STEP.number, data=request.POST, viewer=request.user)
    form.full_clean()
    return render(request, "chain/steps/_unpivot_preview.html", {"preview": form.preview})


def _tokens(names: list[str]) -> str:
    return ",".join(map(token, names))


def _rule_names(source_map: SourceMap) -> list[str]:
    return [*(f"filter {one.id}" for one in source_map.row_filters), *(one.name for one in source_map.derivations)]
