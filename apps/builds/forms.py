from typing import Any

from django import forms

from apps.accounts.models import User
from apps.builds.build import Build
from apps.sources.models import Connection
from seshat_engine.maps.document import bare_name
from seshat_engine.sql.blueprint import BuildOptions


class LookForm(forms.Form):
    connection = forms.ModelChoiceField(
        Connection.objects.all(), label="Where it will be deployed", required=False, empty_label="Not known yet"
    )

    def __init__(self, build: Build, person: User, data: Any = None) -> None:
        super().__init__(data, initial={"connection": build.connection})
        self.fields["connection"].queryset = Connection.objects.open_to(person)  # type: ignore[attr-defined]


class CheckpointForm(forms.Form):
    collision = forms.ChoiceField(
        label="Where a name is taken",
        widget=forms.RadioSelect,
        choices={
            "replace": "Replace: drop the table that is there, and its rows with it",
            "supersede": "Supersede: keep the table that is there under another name, and take its place",
            "alongside": "Build alongside: use schemas of this table's own, and touch nothing that exists",
        },
    )
    shared = forms.MultipleChoiceField(
        label="Share with the map that builds it",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A shared table stays as it is. These drafts look members up, and add missing days to a calendar.",
    )
    calendar = forms.ChoiceField(
        label="The calendar runs",
        widget=forms.RadioSelect,
        choices={
            "extract": "To the end of the data: pinned to the extract, so the same rows always give the same tables",
            "today": "To the day of the build: a report then shows the days since the extract as empty",
        },
    )

    def __init__(self, build: Build, data: Any = None) -> None:
        chosen = build.options.to_plain()
        # No preselection: replacing someone's table is a judgment call.
        super().__init__(data, initial=chosen | ({"collision": None} if build.open_collisions else {}))
        self._chosen = chosen
        shareable = {bare_name(one.label) for one in build.collisions if one.can_share}.union(build.options.shared)
        self.fields["shared"].choices = [(name, f"gold.{name}") for name in sorted(shareable)]  # type: ignore[attr-defined]
        wanted = {
            "collision": build.collisions or build.options.collision != "replace",
            "shared": shareable,
            "calendar": build.blueprint.calendar,
        }
        self.fields = {name: field for name, field in self.fields.items() if wanted[name]}
        self._taken = {bare_name(one.label) for one in build.collisions}
        if "collision" in self.fields:
            self.fields["collision"].required = False

    def clean_collision(self) -> str:
        """No choice is needed if every colliding table is shared."""
        chosen = str(self.cleaned_data["collision"])
        if not chosen and not (self._taken and self._taken <= set(self.data.getlist("shared"))):  # type: ignore[attr-defined]
            raise forms.ValidationError("Choose what happens to the tables that are not shared.")
        return chosen or str(self._chosen["collision"])

    def options(self) -> BuildOptions:
        return BuildOptions.model_validate(self._chosen | self.cleaned_data)


class RemovalForm(forms.Form):
    reason = forms.CharField(label="Why it goes", max_length=10_000, widget=forms.Textarea({"rows": 2}))
    seen_version = forms.IntegerField(widget=forms.HiddenInput)


class RowForm(forms.Form):
    row = forms.IntegerField(min_value=1, required=False)


class TermsForm(LookForm):
    connection = forms.ModelChoiceField(Connection.objects.all(), label="Where it was deployed", empty_label=None)
    tolerance = forms.DecimalField(
        initial=0,
        min_value=0,
        max_digits=18,
        decimal_places=6,
        help_text="How far a total may differ. Rows and keys must be exact. It is fixed before anything is read.",
    )

    def __init__(self, build: Build, person: User, data: Any = None) -> None:
        super().__init__(build, person, data)
        if build.snapshot.connection:
            del self.fields["connection"]


class GapExplanationForm(forms.Form):
    text = forms.CharField(
        label="What explains the gaps",
        max_length=10_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="It goes to git under your name, so quote no personal value.",
    )
    seen_finding = forms.IntegerField(widget=forms.HiddenInput)


class AcceptanceForm(forms.Form):
    note = forms.CharField(label="Your note", required=False, max_length=10_000, widget=forms.Textarea({"rows": 2}))
    seen_explanation = forms.IntegerField(widget=forms.HiddenInput)
