"""Finds a file that a table would hold twice: by its bytes, or by its rows if it was saved in another way."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from apps.sources.holdings import Holdings
from apps.sources.models import Delivery, Mode, Table, Upload
from seshat_engine.errors import InputError
from seshat_engine.readers.folding import own_name


@dataclass(frozen=True)
class HeldFile:
    upload: Upload
    name: str  # the upload's, or that of a file in it

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class RepeatedFile:
    file: HeldFile
    original: HeldFile

    @property
    def delivery(self) -> Delivery:
        return self.file.upload.delivery

    @property
    def came_together(self) -> bool:
        return self.delivery == self.original.upload.delivery

    def __str__(self) -> str:
        sheet = self.original.upload.read_options.get("sheet") if "/" not in self.original.name else None
        where = f" Both are read from the sheet {sheet}." if sheet else ""
        if self.came_together:
            return f"{self.file} has the same rows as {self.original}, so they would count twice.{where}"
        first = f"{self.original} in delivery {self.original.upload.delivery.number}"
        return f"The table holds the rows of {self.file} already: they came as {first}.{where}"

    def is_told_apart_by(self, table: Table) -> bool:
        by_file = table.file_column and own_name(self.file.name) != own_name(self.original.name)
        return by_file or (table.delivery_column and not self.came_together)


def repeats_in(holdings: Holdings, delivery: Delivery | None = None) -> Iterator[RepeatedFile]:
    """Among all the files held, or those of which one is this delivery's. A file with no rows repeats nothing."""
    _fill_digests(list(holdings.uploads))
    seen: dict[object, HeldFile] = {}
    # The delivery's own come last, so that each is named as the repeat.
    for held in sorted(holdings.held, key=lambda one: one == delivery):
        repeats, files = [], 0
        for upload in held.uploads.all():
            marked = list(_marked_files(upload))
            for file, marks in marked:
                if original := next((seen[mark] for mark in marks if mark in seen), None):
                    repeats.append(RepeatedFile(file, original))
            seen |= {mark: file for file, marks in marked for mark in marks if mark not in seen}
            files += len(marked)
        # A period that is sent again for one store's sake has the other stores' files as they were.
        is_meant = held.allows_same_rows or (held.mode == Mode.PERIOD and len(repeats) < files)
        if delivery in (None, held) and not is_meant:
            # Whoever sends both at once, under two names that become a column, means both.
            yield from (one for one in repeats if not (one.came_together and one.is_told_apart_by(holdings.table)))


def _marked_files(upload: Upload) -> Iterator[tuple[HeldFile, list[object]]]:
    """Each file of an upload, with what it is known by."""
    if upload.member_fingerprints:
        yield from ((HeldFile(upload, name), [rows]) for name, rows in upload.member_fingerprints.items())
    elif upload.row_count != 0:
        by_bytes = upload.digest and (upload.digest, upload.read_options.get("sheet"))
        yield HeldFile(upload, upload.name), list(filter(None, [upload.rows_fingerprint, by_bytes]))


def _fill_digests(uploads: list[Upload]) -> None:
    """For files that were stored without one. Only a file of the same size as another can have the same bytes."""
    sizes = {one.size for one in uploads if one.digest}
    for upload in uploads:
        if not upload.digest and upload.size in sizes:
            with suppress(InputError), upload.open() as file:  # reading its rows reports a missing file
                upload.digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[arg-type]
                upload.save(update_fields=["digest"])
