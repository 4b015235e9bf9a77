from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Self

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from apps.accounts.models import User
from apps.builds.build import Build
from apps.builds.fixtures import MAX_ROWS, exposing_columns, exposing_matches
from apps.builds.tolerances import widest_tolerance
from apps.core.column_window import ColumnWindow
from apps.core.errors import Invalid
from apps.core.input_limits import MAX_INTEGER, MAX_TEST_CHARACTERS
from apps.sources.models import Connection
from seshat_engine.dryrun.rows import ColumnPair, column_pairs
from seshat_engine.maps.document import bare_name
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import BuildOptions
from seshat_engine.sql.incremental.choice import candidates, why_not
from seshat_engine.sql.reconciliation.model import LARGEST_SHARE
from seshat_engine.sql.transform_tests import Cells, TransformTest, filled_cells


class DeploymentForm(forms.Form):
    connection = forms.ModelChoiceField(
        Connection.objects.all(),
        label="Where it will be deployed",
        required=False,
        blank=True,
        empty_label="In a warehouse that is not connected here. Only the other maps are looked at",
        widget=forms.RadioSelect,
    )

    def __init__(self, build: Build, person: User, data: Any = None) -> None:
        super().__init__(data)
        open_to_them = Connection.objects.open_to(person)
        self.fields["connection"].queryset = open_to_them  # type: ignore[attr-defined]
        self.initial["connection"] = build.connection or open_to_them.first()


class CheckpointForm(forms.Form):
    collision = forms.ChoiceField(label="Where a name is taken", widget=forms.RadioSelect)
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
        chosen = build.options.model_dump(mode="json", exclude={"incremental_by"})
        # No preselection: replacing someone's table is a judgment call.
        super().__init__(data, initial=chosen | ({"collision": None} if build.open_collisions else {}))
        self._chosen = chosen
        self.fields["collision"].choices = _ways_to_build(build)  # type: ignore[attr-defined]
        self.fields["shared"].choices = [(name, f"gold.{name}") for name in sorted(build.shareable)]  # type: ignore[attr-defined]
        is_unseen = build.collision_check and not build.collision_check.connection  # any name may be taken there
        wanted = {
            "collision": build.collisions or build.options.collision != "replace" or is_unseen,
            "shared": build.shareable,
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


def _ways_to_build(build: Build) -> dict[str, str]:
    """Each choice names the tables whose rows it would replace."""
    usual, alongside = (", ".join(one.label for one in build.collisions_if(way)) for way in ("replace", "alongside"))
    unless = ", unless shared" if build.shareable else ""
    ways = {
        "replace": f"Replace: overwrite the rows and columns of {usual}{unless}" if usual else "Use the usual names",
        "supersede": "Supersede: keep the table that is there under another name, and take its place",
        "alongside": "Build alongside: use schemas of this table's own, and "
        + (f"overwrite {alongside} there" if alongside else "touch nothing that exists"),
    }
    if not usual and build.options.collision != "supersede":
        del ways["supersede"]  # only a table that someone has seen can be given up
    return ways


class IncrementalForm(forms.Form):
    column = forms.ChoiceField(
        label="Find what has changed by",
        required=False,
        widget=forms.RadioSelect,
        help_text="The column decides how quick a run is, and never what it gives.",
    )

    def __init__(self, build: Build, data: Any = None) -> None:
        offered = [] if why_not(build.blueprint) else candidates(build.blueprint)
        choices = {
            one.column: f"{one.column}, a {one.kind}{'' if place else ' (recommended)'}. {one.fact}"
            for place, one in enumerate(offered)
        }
        chosen = build.options.incremental_by
        is_settled = chosen in choices or (build.incremental_choice and not chosen)
        super().__init__(data, initial={"column": chosen if is_settled else next(iter(choices), "")})
        self.fields["column"].choices = choices | {"": "Nothing: draft only the full build"}  # type: ignore[attr-defined]
        self.has_a_choice = bool(choices or chosen)


class TestRemovalForm(forms.Form):
    reason = forms.CharField(label="Why it goes", max_length=10_000, widget=forms.Textarea({"rows": 2}))
    seen_version = forms.IntegerField(widget=forms.HiddenInput)


class RowForm(forms.Form):
    row = forms.IntegerField(min_value=1, max_value=MAX_INTEGER, required=False)


class ReconciliationTermsForm(DeploymentForm):
    connection = forms.ModelChoiceField(Connection.objects.all(), label="Where it was deployed", empty_label=None)
    tolerance = forms.DecimalField(
        initial=0,
        min_value=0,
        max_digits=18,
        decimal_places=6,
        help_text=(
            f"How far an amount's total may differ in a month. It never covers more than {LARGEST_SHARE:.1%} of that "
            "total. Rows, keys and whole numbers must be exact."
        ),
    )

    def __init__(self, build: Build, person: User, data: Any = None) -> None:
        super().__init__(build, person, data)
        if build.snapshot.connection:
            del self.fields["connection"]
        if (widest := widest_tolerance(build.table.pk)) is not None:
            self.initial["tolerance"] = widest
            self.fields[
                "tolerance"
            ].help_text += f" A gap has been seen, so more than {widest:,f} takes a second person."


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


@dataclass(frozen=True)
class GridColumn:
    name: str
    note: str
    is_compared: bool


class _UnshownColumns(Record):
    rows: list[Cells] = []
    compared: list[str] = []


@dataclass
class RowGrid:
    """One of a test's grids. Its cells are posted row by row under one name, with the column names.

    The columns that are not on the page travel with the form as JSON, so that turning the page stores nothing.
    """

    name: str
    notes: dict[str, str]  # under the heading of each column that the approved map has
    rows: list[Cells]
    compared: Collection[str] = field(default=())
    shown: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The column names. One that the map no longer has is still shown while it holds a value."""
        return list(dict.fromkeys([*self.notes, *(name for row in self.rows for name, text in row.items() if text)]))

    @property
    def columns(self) -> list[GridColumn]:
        return [GridColumn(name, self.notes.get(name, "not in the map"), name in self.compared) for name in self.shown]

    @property
    def cells(self) -> list[list[tuple[str, str]]]:
        return [[(name, row.get(name) or "") for name in self.shown] for row in self.rows]

    @property
    def unshown(self) -> str:
        """Empty if every column is on the page."""
        if not (names := set(self.names).difference(self.shown)):
            return ""
        rows = [{name: text for name, text in row.items() if text and name in names} for row in self.rows]
        return _UnshownColumns(rows=rows, compared=sorted(names.intersection(self.compared))).model_dump_json()

    @property
    def has_room(self) -> bool:
        return len(self.rows) < MAX_ROWS

    def read(self, posted: QueryDict) -> None:
        names = posted.getlist(f"{self.name}_column")
        # Browsers send each line break as CRLF.
        texts = [text.replace("\r\n", "\n") or None for text in posted.getlist(f"{self.name}_cell")]
        starts = range(0, len(texts), len(names)) if names else ()
        rows = [dict(zip(names, texts[start : start + len(names)], strict=False)) for start in starts]
        try:
            unshown = _UnshownColumns.model_validate_json(posted.get(f"{self.name}_unshown", "{}"))
        except ValidationError:
            raise Invalid("The form arrived damaged. Open the test again.") from None
        self.rows = [rest | row for rest, row in zip_longest(unshown.rows, rows, fillvalue=Cells())]
        self.compared = {*unshown.compared, *(posted.getlist("compared") if self.name == "expected" else ())}

    def reshape(self, posted: QueryDict) -> None:
        if posted.get("add") == self.name and self.has_room:
            self.rows.append(dict(self.rows[-1]) if self.rows else {})
        self.rows = [row for n, row in enumerate(self.rows, 1) if posted.get("drop") != f"{self.name} {n}"]


class TransformTestForm(forms.Form):
    """A transform test as grids: the rows that go in, those of each table that is looked up, and what comes out."""

    name = forms.CharField(label="What it shows", max_length=200)
    seen_version = forms.IntegerField(widget=forms.HiddenInput, required=False)

    given: RowGrid
    expected: RowGrid
    looked_up: dict[str, RowGrid]  # by table id
    window: ColumnWindow[ColumnPair]

    @classmethod
    def of(
        cls,
        build: Build,
        test: TransformTest | None,
        posted: QueryDict | None,
        query: QueryDict,
        version: int | None = None,
    ) -> Self:
        """A request that only changes the rows or columns shown leaves the form unbound, so nothing is saved."""
        asked: Mapping[str, Any] = query if posted is None else _columns_asked_for(posted)
        is_saving = posted is not None and not ({"add", "drop"} & posted.keys() or "turn" in asked)
        initial: dict[str, object] = {"name": test.name if test else "", "seen_version": version}
        initial.update(posted.dict() if posted else {})
        form = cls(posted if is_saving else None, initial=initial, use_required_attribute=False)
        form.given, form.expected = _grids(build, test)
        form.looked_up = _other_grids(build, test)
        if posted is not None:
            for grid in form.grids:
                grid.read(posted)
                grid.reshape(posted)
        form._show_columns(column_pairs(build.blueprint.plan, build.blueprint.source_names), asked)
        return form

    @property
    def grids(self) -> list[RowGrid]:
        return [self.given, self.expected, *self.looked_up.values()]

    def _show_columns(self, pairs: list[ColumnPair], asked: Mapping[str, Any]) -> None:
        given, expected = self.given, self.expected
        gone = [ColumnPair(name, None) for name in given.names if name not in given.notes]
        gone += [ColumnPair(None, name) for name in expected.names if name not in expected.notes]
        self.window = ColumnWindow([*gone, *pairs], asked)
        sources, silver = {one.source for one in self.window.columns}, {one.silver for one in self.window.columns}
        given.shown = [name for name in given.names if name in sources]
        expected.shown = [name for name in expected.names if name in silver]
        for grid in self.looked_up.values():
            grid.shown = grid.names

    def clean(self) -> None:
        if not self.given.rows or max(len(grid.rows) for grid in self.grids) > MAX_ROWS:
            raise forms.ValidationError(f"A test has from 1 to {MAX_ROWS} rows going in, and at most as many out.")
        cells = [text or "" for grid in self.grids for row in grid.rows for text in row.values()]
        if any("\0" in text for text in cells):
            raise forms.ValidationError("A cell holds a character that is not text. Type it again.")
        if sum(map(len, cells)) > MAX_TEST_CHARACTERS:
            raise forms.ValidationError(
                f"A test's cells hold at most {MAX_TEST_CHARACTERS:,} characters. Shorten them."
            )

    def test(self) -> TransformTest:
        compared = [name for name in self.expected.names if name in self.expected.compared]
        return TransformTest(
            name=self.cleaned_data["name"],
            given=[*map(filled_cells, self.given.rows)],
            looked_up={table: [*filter(None, map(filled_cells, one.rows))] for table, one in self.looked_up.items()},
            expected=[{name: row.get(name) for name in compared} for row in self.expected.rows],
        )


def _columns_asked_for(posted: QueryDict) -> dict[str, Any]:
    """Enter in the search field presses Save, so a new search counts as a turn to its first page."""
    asked = {"find": posted.get("find", ""), "across": posted.get("across")}
    turn = "1" if posted.get("find", "").strip() != posted.get("found", "") else posted.get("turn")
    return asked | {"across": turn, "turn": turn} if turn else asked


def _grids(build: Build, test: TransformTest | None) -> tuple[RowGrid, RowGrid]:
    blueprint = build.blueprint
    guarded = exposing_columns(blueprint, build.masked)
    source = {name: "made up" if name in build.masked else "" for name in blueprint.source_names}
    silver = {name: "made up" if name in guarded else str(kind) for name, kind in blueprint.silver.columns.items()}
    given, expected = (test.given, test.expected) if test else ([{}], [{}])
    compared = {name for row in expected for name in row} or set(silver)
    return (
        RowGrid("given", source, [dict(row) for row in given]),
        RowGrid("expected", silver, [dict(row) for row in expected], compared),
    )


def _other_grids(build: Build, test: TransformTest | None) -> dict[str, RowGrid]:
    """Rows of a table that the map no longer looks up are left out, and so go when the test is saved."""
    guarded, grids = exposing_matches(build.blueprint, build.masked), {}
    for table, read in build.blueprint.looked_up.items():
        notes = {name: "made up" if (table, name) in guarded else str(kind) for name, kind in read.columns.items()}
        rows = test.looked_up.get(table, []) if test else [{}]
        grids[table] = RowGrid(f"in_{table}", notes, [dict(row) for row in rows])
    return grids
