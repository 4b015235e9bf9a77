"""A transform test as two tables of fields: the rows that go in, and the rows that should come out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Self

from django import forms
from django.http import QueryDict

from apps.builds.build import Build
from apps.builds.fixtures import MOST_ROWS, guarded_silver
from seshat_engine.sql.transform_tests import Cells, TransformTest


@dataclass(frozen=True)
class GridColumn:
    name: str
    note: str
    is_compared: bool


@dataclass
class Side:
    """One of a test's two grids. Its cells are posted row by row under one name, with the column names."""

    name: str
    notes: dict[str, str]  # under the heading of each column that the approved map has
    rows: list[Cells]
    compared: Collection[str] = field(default=())

    @property
    def names(self) -> list[str]:
        """The column names. One that the map no longer has is still shown while it holds a value."""
        return list(dict.fromkeys([*self.notes, *(name for row in self.rows for name, text in row.items() if text)]))

    @property
    def columns(self) -> list[GridColumn]:
        return [GridColumn(name, self.notes.get(name, "not in the map"), name in self.compared) for name in self.names]

    @property
    def cells(self) -> list[list[tuple[str, str]]]:
        names = self.names
        return [[(name, row.get(name) or "") for name in names] for row in self.rows]

    @property
    def has_room(self) -> bool:
        return len(self.rows) < MOST_ROWS

    def read(self, posted: QueryDict) -> None:
        names = posted.getlist(f"{self.name}_column")
        # Browsers send each line break as CRLF.
        texts = [text.replace("\r\n", "\n") or None for text in posted.getlist(f"{self.name}_cell")]
        starts = range(0, len(texts), len(names)) if names else ()
        self.rows = [dict(zip(names, texts[start : start + len(names)], strict=False)) for start in starts]
        self.compared = posted.getlist("compared")

    def reshape(self, posted: QueryDict) -> None:
        if posted.get("add") == self.name and self.has_room:
            self.rows.append(dict(self.rows[-1]) if self.rows else {})
        self.rows = [row for n, row in enumerate(self.rows, 1) if posted.get("drop") != f"{self.name} {n}"]


class GridForm(forms.Form):
    name = forms.CharField(label="What it shows", max_length=200)
    seen_version = forms.IntegerField(widget=forms.HiddenInput, required=False)

    given: Side
    expected: Side

    @classmethod
    def of(cls, build: Build, test: TransformTest | None, posted: QueryDict | None, version: int | None = None) -> Self:
        """A request that only adds or removes a row leaves the form unbound, so nothing is checked or saved."""
        is_saving = posted is not None and not {"add", "drop"} & posted.keys()
        initial: dict[str, object] = {"name": test.name if test else "", "seen_version": version}
        initial.update(posted.dict() if posted else {})
        form = cls(posted if is_saving else None, initial=initial, use_required_attribute=False)
        form.given, form.expected = _sides(build, test)
        if posted is not None:
            for side in form.given, form.expected:
                side.read(posted)
                side.reshape(posted)
        return form

    def clean(self) -> None:
        if not self.given.rows or max(len(self.given.rows), len(self.expected.rows)) > MOST_ROWS:
            raise forms.ValidationError(f"A test has from 1 to {MOST_ROWS} rows going in, and at most as many out.")
        if any("\0" in (text or "") for row in self.given.rows + self.expected.rows for text in row.values()):
            raise forms.ValidationError("A cell holds a character that is not text. Type it again.")

    def test(self) -> TransformTest:
        compared = [name for name in self.expected.names if name in self.expected.compared]
        return TransformTest(
            name=self.cleaned_data["name"],
            given=[{name: text for name, text in row.items() if text} for row in self.given.rows],
            expected=[{name: row.get(name) for name in compared} for row in self.expected.rows],
        )


def _sides(build: Build, test: TransformTest | None) -> tuple[Side, Side]:
    blueprint = build.blueprint
    guarded = guarded_silver(blueprint, build.masked)
    source = {name: "made up" if name in build.masked else "" for name in blueprint.source_names}
    silver = {name: "made up" if name in guarded else str(kind) for name, kind in blueprint.silver.columns.items()}
    given, expected = (test.given, test.expected) if test else ([{}], [{}])
    return (
        Side("given", source, _copies(given)),
        Side("expected", silver, _copies(expected), {name for row in expected for name in row} or set(silver)),
    )


def _copies(rows: Iterable[Cells]) -> list[Cells]:
    return [dict(row) for row in rows]
