"""Step 6's forms that take a table of values: remaps and rollups."""

import csv
import io
from collections.abc import Mapping, Sequence

from django import forms

from apps.chain.pages.steps.base_forms import AdditionForm, DerivedForm
from apps.chain.pages.steps.fields import column_field, text_field, token
from seshat_engine.dryrun import value_tables
from seshat_engine.errors import InputError
from seshat_engine.maps import column_sheet, rules, value_pairs
from seshat_engine.maps.document import DerivedColumn, Remap, SourceMap
from seshat_engine.maps.editing import get_kept
from seshat_engine.maps.steps import derive
from seshat_engine.plurals import counted
from seshat_engine.profile.model import Profile
from seshat_engine.values import clean

_MAX_TABLE_BYTES = 5 * 2**20


class _TableForm(AdditionForm):
    """Takes a column, and a two-column table that is typed, pasted or uploaded."""

    def table_fields(self, source: str, table: Sequence[Remap], names: Sequence[str]) -> dict[str, forms.Field]:
        masked = self.hidden
        self.shown = {} if source in masked else {one.old: one.new for one in table if clean(one.new)}
        offered = [name for name in names if name not in masked]
        column = column_field(dict.fromkeys([*offered, source] if table else offered))
        column.initial = token(source)
        hint = "One pair on each line, split by ->, a comma or a tab. Two columns pasted from a sheet work too."
        if hidden := len(table) - len(self.shown):
            hint += f" Not shown, and kept: {counted(hidden, 'line')} for values that are masked or become missing."
        typed = forms.CharField(
            label="Each value, and what it becomes",
            initial=_as_lines(self.shown),
            required=False,
            strip=False,
            help_text=hint,
            widget=forms.Textarea({"rows": 7, "class": "code", "placeholder": "Coffee -> Drinks"}),
        )
        file = forms.FileField(label="Or a file", required=False, help_text="CSV or Excel, with two columns.")
        return {"column": column, "pairs": typed, "file": file}

    @property
    def has_new_table(self) -> bool:
        typed, shown = self.cleaned_data["pairs"].splitlines(), _as_lines(self.shown).splitlines()
        return bool(self.cleaned_data["file"]) or typed != shown or not self.about

    def pairs(self) -> dict[str, str]:
        if not self.has_new_table:
            return self.shown
        warnings: list[str] = []
        if not (file := self.cleaned_data["file"]):
            rows = value_pairs.split_lines(self.cleaned_data["pairs"])
        elif file.size > _MAX_TABLE_BYTES:
            raise InputError(f"{file.name} is larger than 5 MB. Check that it is the two-column table.")
        else:
            rows, warnings = column_sheet.read_rows(file.name, file.read())
        first = value_pairs.first_line(rows)
        self.notice = ""
        if has_header := self._is_header(first, rows, is_expected=bool(file)):
            self.notice = f"The table's first line ({', '.join(first)}) was read as its header, and left out."
            if value_pairs.is_reversed(first, self.source_map.names_for(self.cleaned_data["column"])):
                rows = [row[::-1] for row in rows]
                self.notice += " It names the source column second, so the two columns were swapped."
        self.notice = " ".join(filter(None, [self.notice, *warnings]))
        return value_pairs.pairs_from_rows(rows, has_header=has_header)

    def _is_header(self, line: list[str], rows: Sequence[Sequence[str]], *, is_expected: bool) -> bool:
        """A file starts with a header, and a pasted table may. Neither does if the column holds that value."""
        source, snapshot = self.cleaned_data["column"], self.state.draft.run.snapshot
        names = [*self.source_map.names_for(source), self.cleaned_data.get("name", "")]
        if not line or line[0] in self.shown or value_pairs.is_a_group(line[-1], rows):
            return False
        if not (is_expected or value_pairs.reads_as_header(line, names)):
            return False
        if snapshot is None or snapshot.is_destroyed:
            return True
        return not value_tables.holds_value(snapshot.open(), self.source_map, source, line[0], masked=self.masked)


class RemapForm(_TableForm):
    action = "remap"
    title = "Remap values"

    def more_fields(self) -> Mapping[str, forms.Field]:
        column = self.source_map.column(self.about)
        kept = [one.source_name for one in self.source_map.kept]
        return self.table_fields(self.about, column.value_map if column else [], kept)

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        name = self.cleaned_data["column"]
        if name == self.about and not self.has_new_table:
            return source_map
        pairs = self.pairs()
        if name == self.about:
            pairs = {old: old for old in self.shown} | pairs  # undoes the lines that were deleted
        elif any(pairs.get(one.old, one.new) != one.new for one in get_kept(source_map, name).value_map):
            raise InputError(f"{name} already remaps one of these values to another. Use Change beside that rule.")
        return derive.remap(profile, source_map, name, pairs, masked=self.masked)

    def summary(self) -> str:
        return f"Remapped values of {self.cleaned_data['column']}."


class RollupForm(DerivedForm, _TableForm):
    action = "rollup"
    title = "Add a rollup"
    kind = rules.RollupRule
    count = ("UNMAPPED", "unmapped")
    has_preview = False  # it may hold a file, which a page cannot send again

    def more_fields(self) -> Mapping[str, forms.Field]:
        now = self.source_map.derived_named(self.about) or DerivedColumn(name="")
        source = rules.derived_rule(now).read or ""
        hint = "Such as who keeps it. Values that it does not list become UNMAPPED, and are shown once it is saved."
        return {
            "name": text_field("Name of the new column", now.name, required=True, placeholder="product_group"),
            **self.table_fields(source, now.value_map, self.column_names(kept_only=True)),
            "origin": text_field("Where the table comes from", now.mapping_source, required=not now.name, hint=hint),
        }

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        name, source, origin = (self.cleaned_data[part] for part in ("name", "column", "origin"))
        if not (self.has_new_table or {"name", "column", "origin"} & set(self.changed_data)):
            return source_map
        pairs = self.pairs()
        return derive.add_rollup(
            profile, source_map, name, source, pairs, origin, replacing=self.about, masked=self.masked
        )

    def summary(self) -> str:
        return f"Rolled {self.cleaned_data['column']} up into {self.cleaned_data['name']}."


def _as_lines(pairs: Mapping[str, str]) -> str:
    """The pairs as tab-separated lines, quoted so that any value reads back unchanged."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(pairs.items())
    return text.getvalue()
