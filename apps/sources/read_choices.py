"""A table remembers how its files are read. A new file starts with those options, and is compared with them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from apps.accounts.models import User
from apps.sources import deliveries
from apps.sources.holdings import Holdings
from apps.sources.models import Delivery, Upload
from apps.sources.readings import reading_of
from seshat_engine.errors import InputError
from seshat_engine.months import is_month
from seshat_engine.plurals import join_names
from seshat_engine.readers.files import FilePreview
from seshat_engine.readers.folding import match_names
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.readers.text import is_unicode

# These say what kind of report the table comes from. A line number would point at another row in the next file.
_CARRIED = {"sheet", "group_column", "fill_down", "fill_merged", "keep_footer"}
# These can be detected, and are carried unless detection fits the table better.
_DETECTED = {"separator", "quote", "header_row", "header_rows"}
_OPTION_NAMES = {
    "separator": "its separator",
    "quote": "its quotes",
    "header_row": "the line of its header",
    "header_rows": "the number of rows in its header",
    "keep_footer": "whether totals are kept",
    "group_column": "whether group headings are a column",
    "fill_down": "the columns that are filled down",
    "fill_merged": "whether merged cells are filled",
}
_FILES_REMEMBERED = 500


def set_first_options(delivery: Delivery, given: ReadOptions, *, actor: User) -> None:
    confirmed = confirmed_uploads(Holdings(delivery.meant_for)) if delivery.meant_for else []
    for upload in delivery.uploads.all():
        if confirmed:
            _read_like(model_for(upload, confirmed), upload, given, actor)
        else:
            _try(upload, given, actor)


def confirmed_uploads(holdings: Holdings) -> list[Upload]:
    """The table's files whose reading a person checked, the newest first."""
    held = holdings.held or ([holdings.table.delivery] if holdings.table.delivery else [])
    uploads = (upload for one in reversed(held) if not one.read_as_id for upload in one.uploads.all())
    return list(islice(uploads, _FILES_REMEMBERED)) or [upload for one in held[-1:] for upload in one.uploads.all()]


def model_for(upload: Upload, confirmed: list[Upload]) -> Upload:
    """The earlier file to go by. Each store may send its own kind, so one with a like name comes first."""
    undated, suffix = _undated(upload.name), upload.name.rpartition(".")[2]
    return max(
        confirmed, key=lambda one: (one.name == upload.name, _undated(one.name) == undated, one.name.endswith(suffix))
    )


def differences(upload: Upload, earlier: Upload) -> Iterator[str]:
    """How a file is read otherwise than an earlier one, apart from its columns."""
    now, before = reading_of(upload), reading_of(earlier)
    ours, theirs = now.options, ReadOptions.model_validate(earlier.read_options)
    if now.kind != before.kind:
        yield f"{upload} is in another format ({now.kind}) than {earlier} ({before.kind})."
        return
    if _undated(ours.sheet or "") != _undated(theirs.sheet or ""):
        yield f"{upload} is read from {_sheet_words(ours)}, and {earlier} was read from {_sheet_words(theirs)}."
    if ours.encoding and not is_unicode(ours.encoding) and ours.encoding != theirs.encoding:
        yield f"{upload} is read as {ours.encoding}, and {earlier} was not. Check its accents."
    chosen, usual = _set_options(ours), _set_options(theirs)
    if changed := [words for name, words in _OPTION_NAMES.items() if chosen.get(name) != usual.get(name)]:
        yield f"{upload} differs from {earlier} in {' and '.join(changed)}."
    if now.ragged_count or ours.keep_lines or ours.set_aside_lines:
        yield f"{upload} has ragged rows, or lines that were chosen by number."
    if left_out := [name for name in now.left_out if name not in before.left_out]:
        yield f"Of {upload}, {join_names(left_out)} would be left out."
    known = {_general(warning, earlier) for warning in before.warnings}
    yield from (warning for warning in now.warnings if _general(warning, upload) not in known)


def lost_sheet(upload: Upload, earlier: Upload) -> str:
    """A refusal, if the table is one sheet of several, this file lacks it, and nobody has chosen another."""
    sheet, reading = earlier.read_options.get("sheet"), reading_of(upload)
    is_guessed = sheet and reading.sheets and not upload.read_options.get("sheet") and reading.options.sheet != sheet
    if is_guessed and len(reading_of(earlier).sheets) > 1:
        return f"This table is read from the sheet {sheet}, which {upload} does not have. Choose the sheet to read."
    return ""


def _read_like(earlier: Upload, upload: Upload, given: ReadOptions, actor: User) -> None:
    usual, asked = _set_options(ReadOptions.model_validate(earlier.read_options)), given.model_dump(exclude_none=True)

    def attempt(options: dict[str, object]) -> FilePreview | None:
        return _try(upload, ReadOptions.model_validate(options | asked), actor)

    carried = {name: value for name, value in usual.items() if name in _CARRIED}
    found = attempt(carried)
    if "sheet" in carried and not (found and found.sheets):
        sheet = _undated(str(carried.pop("sheet")))
        found = attempt(carried)
        if len(alike := [name for name in (found.sheets if found else ()) if _undated(name) == sheet]) == 1:
            found = attempt(carried := carried | {"sheet": alike[0]})
    detected = _set_options(found.options) if found else {}
    if all(detected.get(name) == usual.get(name) for name in _DETECTED) or not earlier.locked_key:
        return
    with suppress(InputError):
        before = reading_of(earlier)
        if found is None or found.kind == before.kind:
            remembered = attempt(carried | {name: value for name, value in usual.items() if name in _DETECTED})
            if _fit(remembered, before.header) < max(_fit(found, before.header), (1, 0)):
                attempt(carried)


def _try(upload: Upload, options: ReadOptions, actor: User) -> FilePreview | None:
    deliveries.set_read_options(upload, options, actor=actor)
    with suppress(InputError):  # its preview says why
        return reading_of(upload)
    return None


def _fit(reading: FilePreview | None, header: list[str]) -> tuple[int, int]:
    shared = set(match_names(reading.header, header)) & set(header) if reading else ()
    return len(shared), -reading.ragged_count if reading else 0


def _set_options(options: ReadOptions) -> dict[str, object]:
    """A box that is not ticked is no choice, and neither is a header of one row."""
    chosen = {name: value for name, value in options.model_dump(exclude_none=True).items() if value is not False}
    return {
        name: value for name, value in chosen.items() if (name, value) not in (("header_rows", 1), ("fill_down", []))
    }


def _undated(name: str) -> str:
    """`Sales Jan 24` and `Sales Feb 24` are alike. `Sheet1` and `Sheet2` are not."""
    marked = re.sub(r"[^\W\d_]+", lambda word: "#" if is_month(word[0]) else word[0], name.casefold())
    return re.sub(r"[0-9]+", "#", marked) if marked != name.casefold() or re.search("[0-9]{4}", name) else marked


def _sheet_words(options: ReadOptions) -> str:
    return f"the sheet {options.sheet}" if options.sheet else "no sheet"


def _general(warning: str, upload: Upload) -> str:
    """Without what differs from month to month."""
    return re.sub(r"[0-9][0-9,]*", "#", warning.replace(upload.name, ""))
