"""Compares files that wait with the table that they are for. It reads no more than the start of any large file."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from apps.core.errors import Conflict, Gone, Invalid
from apps.sources import deliveries, read_choices
from apps.sources.folding import Renames, renames_of
from apps.sources.holdings import Holdings
from apps.sources.models import Delivery, Mode, Upload
from apps.sources.readings import reading_of, rows_of
from apps.sources.repeats import RepeatedFile, repeats_in
from apps.workflow.state import TableState
from seshat_engine.errors import InputError
from seshat_engine.plurals import counted, join_names
from seshat_engine.readers.folding import after_renames, fold_headers, match_names

_SMALL_BYTES = 4 * 2**20


@dataclass(frozen=True)
class DeliveryFit:
    state: TableState
    delivery: Delivery
    mode: Mode
    new_names: Mapping[str, str] = field(default_factory=dict)  # by old name: the renames that come with it
    allows_same_rows: bool = False

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings(self.state.table)

    @cached_property
    def placed(self) -> Delivery:
        """A copy of the delivery, with the place and the mode that confirming would give it."""
        placed = Delivery.objects.get(pk=self.delivery.pk)
        if original := self.delivery.corrects:
            placed.number, placed.mode, placed.period = original.number, original.mode, original.period
            placed.allows_same_rows = original.allows_same_rows
        else:
            placed.number, placed.mode = self.holdings.next_number, self.mode if self.holdings.held else Mode.REPLACE
        return placed

    @cached_property
    def uploads(self) -> list[Upload]:
        return list(Upload.objects.filter(delivery=self.delivery))

    @cached_property
    def renames(self) -> Renames:
        return renames_of(self.state.table)

    @cached_property
    def table_columns(self) -> list[str]:
        """Those to compare with: none where the table has no rows, or has only the rows whose reading is corrected."""
        if self.delivery.corrects and not self.holdings.without(self.delivery.corrects).held:
            return []
        if not self.state.is_profiled:
            return self._newest_header if self.holdings.held and self.placed.mode != Mode.REPLACE else []
        if (self.state.is_destroyed and not self.holdings.held) or not self.state.draft.run.counts.is_measured:
            return []
        added = self.state.table.added_columns
        return after_renames([name for name in self.state.draft.run.counts.by_name if name not in added], self.renames)

    @cached_property
    def file_columns(self) -> list[str]:
        """Under the table's spelling. It raises if a file cannot be read, or the files cannot fold."""
        return match_names(columns_of(self.uploads, self.renames), self.table_columns)

    @property
    def lacking(self) -> list[str]:
        present = set(self.file_columns)
        return [name for name in self.table_columns if name not in present]

    @property
    def arriving(self) -> list[str]:
        known = set(self.table_columns)
        return [name for name in self.file_columns if name not in known] if known else []

    @cached_property
    def repeats(self) -> list[RepeatedFile]:
        if self.placed.mode == Mode.REPLACE and len(self.uploads) == 1:
            return []
        read_small_files(self.uploads)
        return list(repeats_in(self.holdings.including(self.placed), self.placed))

    def check(self) -> None:
        """Raises what keeps the files from being confirmed."""
        if self.delivery.corrects and (
            objection := deliveries.objection_to_correcting(self.delivery.corrects, self.holdings)
        ):
            raise Conflict(objection)
        fold_headers([(str(self.delivery), self.file_columns)], self.state.table.added_columns)
        for upload in self.uploads if self._confirmed and not self.delivery.corrects else ():
            with suppress(InputError, Gone):  # the earlier file is gone
                if refusal := read_choices.lost_sheet(upload, read_choices.model_for(upload, self._confirmed)):
                    raise Invalid(refusal)
        if not (set(self.new_names) <= set(self.lacking) and set(self.new_names.values()) <= set(self.arriving)):
            raise Invalid("A rename needs a column that the files lack, and one that is new. Choose again.")
        if len(set(self.new_names.values())) < len(self.new_names):
            raise Invalid("Two columns cannot have the same new name. Choose again.")
        if self.table_columns and len(self.lacking) == len(self.table_columns) and not self.new_names:
            raise Invalid(
                f"{join_names(map(str, self.uploads), 3)} has no column in common with {self.state.table}. "
                "Check the sheet and the header row, say which columns were renamed, or add it as a table of its own."
            )
        if self.repeats and not (self.allows_same_rows and self.may_be_lookalikes):
            raise Conflict(str(self.repeats[0]))

    @property
    def may_be_lookalikes(self) -> bool:
        """Whether an added column tells the repeated rows apart, as for two stores with the same price list."""
        return bool(self.repeats) and all(one.is_told_apart_by(self.state.table) for one in self.repeats)

    def differences(self) -> Iterator[str]:
        """How the files are read otherwise than the table's confirmed ones."""
        for upload in self.uploads if self._confirmed and not self.delivery.corrects else ():
            with suppress(InputError, Gone):
                if self.read_like(upload) is None:
                    yield from read_choices.differences(upload, read_choices.model_for(upload, self._confirmed))

    def read_like(self, upload: Upload) -> Upload | None:
        """A file that a person confirmed, and that this one reads just as, apart from its columns."""
        kinds = {repr(one.read_options): one for one in reversed(self._confirmed)}
        candidates = [read_choices.model_for(upload, self._confirmed), *kinds.values()]
        return next((one for one in candidates if not any(read_choices.differences(upload, one))), None)

    @cached_property
    def why_not_routine(self) -> str:
        """Why a person must look before the files are added. Empty if they read just as the confirmed ones did."""
        if not self.holdings.held:
            return "The table holds no files that a person has confirmed."
        try:
            self.check()
            usual = self._newest_header
            for upload in self.uploads:
                own = match_names(after_renames(reading_of(upload).header, self.renames), usual)
                if changes := _column_changes(usual, own):
                    return f"{upload} {changes}."
                if self.read_like(upload) is None:
                    return next(read_choices.differences(upload, read_choices.model_for(upload, self._confirmed)))
        except (Invalid, InputError) as problem:
            return str(problem)
        return ""

    @cached_property
    def _confirmed(self) -> list[Upload]:
        return read_choices.confirmed_uploads(self.holdings)

    @property
    def _newest_header(self) -> list[str]:
        return columns_of(list(self.holdings.held[-1].uploads.all()), self.renames)


def read_small_files(uploads: Iterable[Upload]) -> None:
    """So that their rows can be compared at once. Of an archive, the preview has read only the first file."""
    for upload in uploads:
        with suppress(InputError):  # confirming names the cause
            if upload.row_count is None and upload.size <= _SMALL_BYTES and reading_of(upload).is_complete:
                rows_of(upload)


def columns_of(uploads: list[Upload], renames: Renames = ()) -> list[str]:
    return fold_headers((one.name, after_renames(reading_of(one).header, renames)) for one in uploads)[0]


def _column_changes(usual: list[str], own: list[str]) -> str:
    lacking, new = [name for name in usual if name not in own], [name for name in own if name not in usual]
    # The new names are only counted, since a row may have been read as the header.
    changes = [
        f"lacks {join_names(lacking)}" if lacking else "",
        f"has {counted(len(new), 'new column')}" if new else "",
    ]
    return " and ".join(filter(None, changes))
