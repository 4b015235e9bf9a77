from collections.abc import Mapping
from typing import Any

from django import forms

from apps.core.forms import Ticks
from apps.core.input_limits import MAX_FILLED_COLUMNS, MAX_INTEGER, MAX_LINES_LENGTH
from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.readers.files import FilePreview
from seshat_engine.readers.framed import FRAMED
from seshat_engine.readers.inputs import MOST_HEADER_ROWS, ReadOptions, parse_lines

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, little-endian",
    "utf-16-be": "UTF-16, big-endian",
    "cp1252": "Western (cp1252)",
    "mac-roman": "Western, old Mac",
    "cp850": "Western, DOS (cp850)",
    "cp1250": "Central European (cp1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (cp1257)",
    "cp1254": "Turkish (cp1254)",
    "cp1253": "Greek (cp1253)",
    "cp1251": "Cyrillic (cp1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp866": "Cyrillic, DOS (cp866)",
    "cp1256": "Arabic (cp1256)",
    "cp1255": "Hebrew (cp1255)",
    "cp874": "Thai (cp874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "big5hkscs": "Traditional Chinese (Big5, Hong Kong)",
    "cp949": "Korean (cp949)",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar |", " ": "Space", ":": "Colon", "^": "Caret ^"}
_SEPARATORS |= {"~": "Tilde ~", "\x1f": "Unit separator", FRAMED: "Framed list"}
_NO_QUOTE = "none"  # an empty choice already means "detect it"
_QUOTES = {'"': 'Double "', "'": "Single '", _NO_QUOTE: "None"}


class _LinesInput(forms.TextInput):
    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> str:
        """The boxes that are ticked beside rows have the same name, and add their lines to those that are typed."""
        return ",".join(forms.SelectMultiple().value_from_datadict(data, files, name) or ())


class _LinesField(forms.CharField):
    def __init__(self, label: str) -> None:
        widget = _LinesInput({"placeholder": "Such as 4, 7-9", "autocomplete": "off"})
        super().__init__(label=label, required=False, max_length=MAX_LINES_LENGTH, widget=widget)

    def clean(self, value: Any) -> list[int]:
        try:
            return parse_lines(super().clean(value))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class _ColumnsField(forms.MultipleChoiceField):
    """The form is read before the file, so it takes any name. The reader reports one that the file lacks."""

    def valid_value(self, value: str) -> bool:
        return len(value) <= limits.LONGEST_NAME and "\0" not in value

    def to_python(self, value: Any) -> list[str]:
        return list(super().to_python(value) or ())[:MAX_FILLED_COLUMNS]


class ReadOptionsForm(forms.Form):
    """Corrections to how one file is read. An empty field leaves it to detection."""

    sheet = forms.CharField(required=False, strip=False, widget=forms.Select)
    encoding = forms.CharField(required=False, widget=forms.Select)
    separator = forms.CharField(required=False, strip=False, widget=forms.Select)
    quote = forms.CharField(required=False, widget=forms.Select)
    header_row = forms.IntegerField(
        required=False, min_value=0, max_value=MAX_INTEGER, help_text="Its line, or 0 if there is none."
    )
    header_rows = forms.IntegerField(
        label="Rows in the header", required=False, min_value=1, max_value=MOST_HEADER_ROWS
    )
    keep_footer = forms.BooleanField(label="Keep all totals and closing rows", required=False)
    set_aside_ragged = forms.BooleanField(label="Set ragged rows aside, on record", required=False)
    group_column = forms.BooleanField(label="Make group headings a column", required=False)
    fill_merged = forms.BooleanField(label="Fill merged cells", required=False)
    fill_down = _ColumnsField(label="Fill blank cells down in", required=False, widget=Ticks)
    keep_lines = _LinesField("Further lines to keep")
    set_aside_lines = _LinesField("Further lines to set aside")

    @classmethod
    def for_preview(cls, options: ReadOptions, preview: FilePreview | None) -> "ReadOptionsForm":
        """Offers what applies to the file's format, and says what was detected."""
        given, found = _as_form_values(options), _as_form_values(preview.options if preview else ReadOptions())
        layout = preview.layout if preview else None
        with_boxes = {"keep_lines": set[int](), "set_aside_lines": set[int]()}
        for row in layout.marked_rows if layout else ():
            with_boxes["set_aside_lines" if row.can_be_set_aside else "keep_lines"].add(row.line)
        typed = {name: [line for line in given[name] or () if line not in lines] for name, lines in with_boxes.items()}
        form = cls(initial=given | {name: ", ".join(map(str, lines)) for name, lines in typed.items()})
        fillable = dict.fromkeys([*(layout.fillable if layout else ()), *(options.fill_down or ())])
        form.fields["fill_down"].widget.choices = [(name, name) for name in fillable]
        sheets = {name: name for name in (preview.sheets if preview else [])}
        choices = {"sheet": sheets, "encoding": _ENCODINGS, "separator": _SEPARATORS, "quote": _QUOTES}
        for name, labels in choices.items():
            detected = f"Detected: {labels.get(found[name], found[name])}" if found[name] else "Detect"
            own = {given[name]: given[name]} if given[name] and given[name] not in labels else {}
            form.fields[name].widget.choices = [("", "Detect" if given[name] else detected), *(labels | own).items()]
        if found["header_row"] is not None:
            form.fields["header_row"].widget.attrs["placeholder"] = f"Detected: {found['header_row']}"
            form.fields["header_rows"].widget.attrs["placeholder"] = f"Detected: {found['header_rows'] or 1}"
        is_needed = {
            "fill_down": fillable,
            "group_column": options.group_column or (layout and layout.has_headings),
            "fill_merged": options.fill_merged or (preview and preview.kind in ("excel", "html")),
        }
        for name in {*_inapplicable_fields(options, preview), *(name for name in is_needed if not is_needed[name])}:
            del form.fields[name]
        return form

    @property
    def options(self) -> ReadOptions:
        typed = self.cleaned_data
        chosen = {name: value or None for name, value in typed.items()} | {"header_row": typed["header_row"]}
        return ReadOptions.model_validate(chosen | ({"quote": ""} if typed["quote"] == _NO_QUOTE else {}))


def _as_form_values(options: ReadOptions) -> dict[str, Any]:
    return options.model_dump() | ({"quote": _NO_QUOTE} if options.quote == "" else {})


def _inapplicable_fields(options: ReadOptions, preview: FilePreview | None) -> list[str]:
    if preview is None:
        return [] if options.sheet else ["sheet"]
    without_sheets = [] if preview.sheets else ["sheet"]  # an archive offers its files as sheets, in any format
    if preview.kind in ("parquet", "json"):
        used = {"sheet", "encoding"} if preview.kind == "json" else {"sheet"}
        return without_sheets + [name for name in ReadOptionsForm.base_fields if name not in used]
    if preview.kind in ("excel", "html"):
        return ["separator", "quote", *([] if preview.options.encoding else ["encoding"])]
    return without_sheets
