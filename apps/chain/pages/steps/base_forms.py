"""The base classes of the forms that edit the map, and the forms that every step has."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self
from urllib.parse import unquote

from django import forms
from django.http import QueryDict

from apps.accounts.models import User
from apps.chain.pages.steps.fields import NamesField, text_field
from apps.chain.services import maps
from apps.core.input_limits import MAX_INTEGER
from apps.mapping.services import gold_names_of_others
from apps.workflow.state import TableState
from apps.workflow.taken_masks import hidden_in
from seshat_engine.dryrun.queries import RowKind
from seshat_engine.maps import editing, restoring, rules
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.document import Column, DerivedColumn, RowFilter, SourceMap, TableLookup
from seshat_engine.maps.steps import filters
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile


class StepForm(forms.Form):
    action: ClassVar[str]  # what a page posts as `do`
    closes_on_save: ClassVar[bool] = False  # its form goes away once it is saved
    restores_after_edit: ClassVar[bool] = True  # or else it does so itself, before the choices that override it
    notice = ""  # what to tell its author once it is saved

    revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=MAX_INTEGER)
    decide = forms.BooleanField(widget=forms.HiddenInput, required=False)  # set by the Decide button
    unwarned = forms.BooleanField(widget=forms.HiddenInput, required=False)  # ask before reopening a review

    def __init__(
        self, state: TableState, step: int, about: str = "", data: Any = None, files: Any = None, *, viewer: User
    ) -> None:
        """`about` names the column or the rule that the form is for, where there is one."""
        super().__init__(data, files, auto_id=f"{self.action}-%s")
        self.state, self.step, self.about, self.source_map = state, step, about, state.draft.source_map
        self.viewer = viewer
        self.fields["reason"] = text_field("Why", placeholder="Optional. The reviewer will read it.")
        self.fields |= self.more_fields()

    def more_fields(self) -> Mapping[str, forms.Field]:
        """The fields that depend on the table."""
        return {}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return source_map

    def summary(self) -> str:
        """A sentence for the history. It names columns and rules, never a value."""
        return f"Decided step {self.step}."

    @property
    def columns(self) -> list[str]:
        return [self.about] if self.about else self.cleaned_data.get("columns", [])

    @property
    def reason(self) -> str:
        return str(self.cleaned_data["reason"])

    @property
    def method(self) -> DecisionMethod:
        return DecisionMethod.TOGETHER if len(self.columns) > 1 else DecisionMethod.CHOSEN

    @property
    def masked(self) -> frozenset[str]:
        return self.state.masked

    @property
    def hidden(self) -> set[str]:
        """The columns whose values no field shows: the masked ones, those taken from one, and all made from them."""
        return rules.built_on(self.source_map, hidden_in(self.state, self.source_map))

    @cached_property
    def taken_names(self) -> Collection[str]:
        return gold_names_of_others(self.state.table)

    def concerns(self, subject: DecisionSubject) -> bool:
        return subject.step == self.step and subject.name in self.columns

    def save(self, actor: User) -> None:
        """Saves the edit and decides what it concerns. A judgment call is decided only by its Decide button."""
        maps.edit_map(
            self.state.table.pk,
            self._edit_with_reason,
            seen_revision=self.cleaned_data["revision"],
            summary=self.summary(),
            decides=lambda subject: self.concerns(subject) and (self._is_decided(subject) or not subject.is_judgment),
            method=self.method,
            reason=self.reason,
            follows_own_edits=True,
            warns_of_review=self.cleaned_data["unwarned"],
            actor=actor,
        )

    def restored(
        self, profile: Profile, before: SourceMap, after: SourceMap, *, keeps_formats: bool = False
    ) -> SourceMap:
        """Where the edit reverses a drop, a hash or a change of type, the column gets back what that took."""
        history, masked, taken = self.state.draft.earlier_maps(), self.masked, self.taken_names
        return restoring.restored(
            profile, before, after, history, keeps_formats=keeps_formats, masked=masked, taken_names=taken
        )

    def _edit_with_reason(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        """A column's reason also goes in the map, where the kit and other tables read it."""
        edited = self.edit(profile, source_map)
        if self.restores_after_edit:
            edited = self.restored(profile, source_map, edited)
        if self.reason and self.cleaned_data["decide"] and edited.column(self.about):
            edited = edited.model_copy(deep=True)
            editing.get_column(edited, self.about).reason = self.reason
        return edited

    def _is_decided(self, subject: DecisionSubject) -> bool:
        return bool(self.cleaned_data["decide"]) and (subject.step, subject.name) == (self.step, self.about)


class AutosaveForm(StepForm):
    """A form that shows the map as it is and saves field by field.

    Only what a person changed is applied, since one field's edit may alter others before the page is redrawn.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.show_hidden_initial = name not in ("revision", "decide", "unwarned", "reason")

    def changed(self, *names: str) -> bool:
        return not self.changes.keys().isdisjoint(names)

    @cached_property
    def changes(self) -> dict[str, forms.Field]:
        # A field that was changed and quickly changed back looks untouched, so the page names it.
        touched = {*self.changed_data, self.data.get("touched")}
        return {name: field for name, field in self.fields.items() if name in touched and field.show_hidden_initial}


class AdditionForm(StepForm):
    """One of step 6's tabs that add a rule."""

    title: ClassVar[str]
    closes_on_save = True


class RuleForm(StepForm):
    """Adds or changes a lookup, a filter or a derived column, and can show what that does to real rows first."""

    closes_on_save = True
    has_preview = True

    def entry_in(self, edited: SourceMap) -> RowFilter | DerivedColumn | TableLookup:
        raise NotImplementedError

    def as_if_sent(self) -> Self:
        """The form as it would arrive if it were sent untouched."""
        data = {field.name: value for field in self if (value := field.value()) is not None and value is not False}
        data["revision"] = self.state.draft.revision.number
        return type(self)(self.state, self.step, self.about, data, viewer=self.viewer)

    def column_names(self, *, kept_only: bool = False, suits: Callable[[str | None], bool] | None = None) -> list[str]:
        """The source and derived columns that its rule could name."""
        source_map = self.source_map
        own = rules.built_on(source_map, [self.about]) if source_map.derived_named(self.about) else set()
        derived = [one for one in source_map.readable_derivations if one.name not in own]
        typed: list[Column | DerivedColumn] = [*source_map.kept, *derived]
        if kept_only or suits:
            return [one.name_in_rules for one in typed if suits is None or suits(one.silver_type)]
        return [*self.state.counts.by_name, *(one.name for one in derived)]


class DerivedForm(RuleForm, AdditionForm):
    """Adds or changes one kind of derived column."""

    kind: ClassVar[type[rules.DerivedRule]]
    count: ClassVar[tuple[str, RowKind]] = ("NULL", "nulls")  # the figure that step 6 shows beside the column

    def entry_in(self, edited: SourceMap) -> DerivedColumn:
        return next(one for one in edited.derived_columns if one.name == self.cleaned_data["name"])


class AcceptAll(StepForm):
    action = "accept_all"

    @property
    def method(self) -> DecisionMethod:
        return DecisionMethod.BULK

    def concerns(self, subject: DecisionSubject) -> bool:
        return subject.step == self.step


class AcceptColumns(StepForm):
    action = "accept"

    def more_fields(self) -> Mapping[str, forms.Field]:
        return {"columns": NamesField()}

    @property
    def method(self) -> DecisionMethod:
        return DecisionMethod.BULK if len(self.columns) > 1 else DecisionMethod.CHOSEN


class DecideStep(AcceptAll):
    action = "decide"

    @property
    def method(self) -> DecisionMethod:
        return DecisionMethod.CHOSEN

    def concerns(self, subject: DecisionSubject) -> bool:
        is_of_lookups = (subject.step, subject.name) == (filters.STEP.number, filters.LOOKUPS)
        return subject.step == self.step and (is_of_lookups or not subject.name)

    def _is_decided(self, subject: DecisionSubject) -> bool:
        return bool(self.cleaned_data["decide"])

    def clean_reason(self) -> str:
        """Refuses a new reason for a decided step. Only a stale page posts one, so its author missed the first."""
        earlier = self.state.draft.decisions.get((self.step, ""))
        is_decided = not any(map(self.concerns, self.state.draft.undecided))
        if earlier and is_decided and self.reason not in ("", earlier.reason):
            raise forms.ValidationError(f"{earlier.decided_by} has decided this step already. You wrote: {self.reason}")
        return self.reason


class ExplainDeviation(StepForm):
    action = "explain"

    def more_fields(self) -> Mapping[str, forms.Field]:
        fact = forms.CharField(required=False, widget=forms.HiddenInput)
        return {"fact": fact, "reason": text_field("Why the default does not fit", required=True)}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        fact = unquote(self.cleaned_data["fact"])
        return editing.explain_deviation(profile, source_map, self.about, self.reason, fact)

    def summary(self) -> str:
        return f"Explained the departure from {self.about}."

    def concerns(self, subject: DecisionSubject) -> bool:
        return False


@dataclass(frozen=True)
class UnsavedPost:
    """A form that was posted against an older revision, or would reopen a review. The page offers to resend it."""

    why: str
    posted: QueryDict
    reopens_review: bool = False
    had_a_file: bool = False  # which a page cannot send again

    @property
    def fields(self) -> list[tuple[str, str]]:
        fresh = ("csrfmiddlewaretoken", "revision", *(["unwarned"] if self.reopens_review else []))
        return [(name, value) for name, values in self.posted.lists() if name not in fresh for value in values]

    @property
    def typed(self) -> list[str]:
        """The text that the person entered: the reason, and the new values of changed fields."""
        shown = {"initial-reason": ""} | self.posted.dict()
        changed = (value for name, value in self.fields if shown.get(f"initial-{name}", value) != value)
        return [value for value in changed if value not in ("", "on")]


def summary_line(verb: str, columns: list[str]) -> str:
    return f"{verb} {join_names(columns, limit=4)}."
